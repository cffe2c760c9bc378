# The library is made of components, one for each source folder.
find_package(TBB REQUIRED)
find_package(fmt REQUIRED)

add_library(voxelize)
add_library(voxelize::voxelize ALIAS voxelize)
target_include_directories(voxelize PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(voxelize PUBLIC cxx_std_20)
set_target_properties(voxelize PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# What the components link. The installed package finds the files in LIBRARY_FILES instead.
add_library(voxelize_dependencies INTERFACE)
# So that only a program that calls `to_openvdb` loads OpenVDB.
target_link_options(voxelize_dependencies INTERFACE LINKER:--as-needed)
target_link_libraries(voxelize PRIVATE $<BUILD_INTERFACE:voxelize_dependencies>)

# Adds the library files behind these targets or paths to voxelize_dependencies' LIBRARY_FILES.
# An imported target can be read only in the folder that found it, so each component does this.
function(voxelize_note_library_files)
  foreach(library IN LISTS ARGN)
    set(file ${library})
    if(TARGET ${library})
      get_target_property(type ${library} TYPE)
      get_target_property(imported ${library} IMPORTED)
      if(type STREQUAL INTERFACE_LIBRARY OR NOT imported)
        get_property(parts TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
        voxelize_note_library_files(${parts})
        continue()
      endif()
      get_target_property(file ${library} LOCATION)
    endif()
    if(IS_ABSOLUTE "${file}")
      set_property(TARGET voxelize_dependencies APPEND PROPERTY LIBRARY_FILES ${file})
    endif()
  endforeach()
endfunction()

# Compiles `target` as all of our own code is compiled.
function(voxelize_configure_target target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20 CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/kernels)
  if(VOXELIZE_HAS_CUDA)
    target_compile_definitions(${target} PRIVATE VOXELIZE_HAS_CUDA)
  endif()
  # A fused multiply-add rounds differently, and both back ends must give the same bits.
  # An unused value is how `dim3 b = (2, 2, 1)` shows.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror=unused-value;-ffp-contract=off;-fno-math-errno>")
  target_link_libraries(${target} PRIVATE TBB::tbb fmt::fmt)
endfunction()

# The first component compiles the headers that most sources include, and the others reuse them.
function(voxelize_precompile target)
  get_property(first GLOBAL PROPERTY voxelize_precompiled_by)
  if(first)
    target_precompile_headers(${target} REUSE_FROM ${first})
    return()
  endif()
  set_property(GLOBAL PROPERTY voxelize_precompiled_by ${target})
  target_precompile_headers(${target} PRIVATE
    <algorithm> <atomic> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
    <optional> <span> <unordered_map> <vector> <fmt/format.h> <tbb/parallel_for.h>)
endfunction()

# voxelize_add_component(<name> SOURCES <file>... [LIBRARIES <dependency>...])
function(voxelize_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_library(voxelize_${name} OBJECT ${arg_SOURCES})
  voxelize_configure_target(voxelize_${name})
  if(VOXELIZE_PRECOMPILE)
    voxelize_precompile(voxelize_${name})
  endif()
  # The tests and the Python module reach past the public headers.
  if(BUILD_SHARED_LIBS AND NOT VOXELIZE_TESTS AND NOT VOXELIZE_PYTHON)
    set_target_properties(voxelize_${name} PROPERTIES
      CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  endif()
  target_link_libraries(voxelize_${name} PRIVATE ${arg_LIBRARIES})
  target_sources(voxelize PRIVATE $<TARGET_OBJECTS:voxelize_${name}>)
  set_property(GLOBAL APPEND PROPERTY voxelize_components voxelize_${name})
  target_link_libraries(voxelize_dependencies INTERFACE ${arg_LIBRARIES} TBB::tbb fmt::fmt)
  voxelize_note_library_files(${arg_LIBRARIES} TBB::tbb fmt::fmt)
endfunction()
