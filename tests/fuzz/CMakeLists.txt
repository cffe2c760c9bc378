# A project of its own, so that clang builds the readers and nothing else. See scripts/fuzz.
cmake_minimum_required(VERSION 3.22)
project(voxelize_fuzz LANGUAGES CXX)
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)

set(root ${PROJECT_SOURCE_DIR}/../..)
set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

function(voxelize_configure_target target)
  target_include_directories(${target} PRIVATE ${root}/include ${root}/src ${root}/kernels)
  target_link_libraries(${target} PRIVATE TBB::tbb fmt::fmt)
endfunction()

# What src/read/CMakeLists.txt calls.
macro(voxelize_add_component)
  cmake_parse_arguments(readers "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(voxelize_read STATIC ${readers_SOURCES})
  target_link_libraries(voxelize_read PRIVATE ${readers_LIBRARIES})
endmacro()

include(${root}/cmake/Helpers.cmake)
add_subdirectory(${root}/src/read read)
voxelize_configure_target(voxelize_read)
file(GLOB others ${root}/src/mesh/*.cpp ${root}/src/mesh/cut/*.cpp ${root}/src/load/*.cpp)
# OpenVDB parses its own files.
list(FILTER others EXCLUDE REGEX "/(vdb|vdb_image|vdb_main|merge)\\.cpp$")
foreach(name grid/bricks grid/classifier grid/fields grid/grid grid/grid_builder grid/options
    grid/placement platform/child_process platform/files platform/input_file write/dense write/formats write/mark
    write/names write/pieces)
  list(APPEND others ${root}/src/${name}.cpp)
endforeach()
target_sources(voxelize_read PRIVATE ${others})
target_compile_options(voxelize_read PRIVATE ${sanitizers} -O1 -gline-tables-only)
include(${root}/tests/read/files.cmake)

add_executable(fuzz targets.cpp seeds.cpp grid_seeds.cpp scene_seeds.cpp)
voxelize_configure_target(fuzz)
# The writers and the back ends are left out, since no reader calls them.
target_link_options(fuzz PRIVATE ${sanitizers} -no-pie LINKER:--unresolved-symbols=ignore-all)
target_link_libraries(fuzz PRIVATE voxelize_read sample_files)
