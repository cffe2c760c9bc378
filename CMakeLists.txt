cmake_minimum_required(VERSION 3.22)
file(STRINGS include/voxelize/version.hpp version REGEX "^#define VOXELIZE_VERSION_[A-Z]+ [0-9]+$")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(voxelize VERSION ${version} LANGUAGES CXX
  DESCRIPTION "An exact mesh voxelizer for GPUs and CPUs")

option(VOXELIZE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(VOXELIZE_FETCH_CUDA "Fetch nvcc if there is a driver, and no nvcc that suits it" OFF)
option(VOXELIZE_INSTALL "Make install rules and the CMake package" ${PROJECT_IS_TOP_LEVEL})
option(VOXELIZE_PRECOMPILE "Build sooner with precompiled headers, which ccache cannot use" OFF)
option(VOXELIZE_PYTHON "Build the Python module" OFF)
option(VOXELIZE_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Nothing here is a C++ module, and scanning for them doubles the preprocessing.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# With conda's compiler, CMake would pair conda's libraries with the system's headers.
string(FIND "${CMAKE_CXX_COMPILER}" "$ENV{CONDA_PREFIX}/" conda_position)
if(NOT "$ENV{CONDA_PREFIX}" STREQUAL "" AND conda_position EQUAL 0)
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()

include(cmake/Cuda.cmake)
include(cmake/Components.cmake)
include(cmake/Helpers.cmake)

add_subdirectory(src/platform)
add_subdirectory(src/mesh)
add_subdirectory(src/grid)
add_subdirectory(kernels)
add_subdirectory(src/modes)
add_subdirectory(src/write)
add_subdirectory(src/preview)
add_subdirectory(src/read)
add_subdirectory(src/load)
add_subdirectory(src/batch)
add_subdirectory(src/cli)

if(VOXELIZE_PYTHON)
  add_subdirectory(src/python)
endif()

if(VOXELIZE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(VOXELIZE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
