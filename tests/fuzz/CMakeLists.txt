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
  target_include_directories(${target} PRIVATE ${root}/include ${root}/src)
  target_link_libraries(${target} PRIVATE TBB::tbb fmt::fmt)
endfunction()

function(voxelize_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(voxelize_${name} STATIC ${arg_SOURCES})
  voxelize_configure_target(voxelize_${name})
  target_compile_options(voxelize_${name} PRIVATE ${sanitizers} -O1 -gline-tables-only)
  target_link_libraries(voxelize_${name} PRIVATE ${arg_LIBRARIES})
endfunction()

add_subdirectory(${root}/src/read read)
include(${root}/tests/read/files.cmake)

add_executable(fuzz targets.cpp seeds.cpp)
voxelize_configure_target(fuzz)
target_link_options(fuzz PRIVATE ${sanitizers})
target_link_libraries(fuzz PRIVATE voxelize_read sample_files)
