# Enables CUDA where it can be built, and sets VOXELIZE_HAS_CUDA.
set(VOXELIZE_HAS_CUDA OFF)
set(oldest_architecture 75)

if(VOXELIZE_CUDA AND VOXELIZE_FETCH_CUDA AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  find_program(Python_EXECUTABLE python3 REQUIRED)
  execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/fetch_tools.py nvcc
    OUTPUT_VARIABLE fetched OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE has_failed)
  if(has_failed)
    message(FATAL_ERROR "voxelize: nvcc could not be fetched; -DVOXELIZE_CUDA=OFF builds without it")
  endif()
  if(fetched)
    string(REPLACE "\n" ";" cards "${fetched}")
    list(POP_FRONT cards nvcc)
    set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "CUDA compiler" FORCE)
    if(cards AND NOT DEFINED ENV{CUDAARCHS})
      set(CMAKE_CUDA_ARCHITECTURES "${cards}" CACHE STRING "GPUs to build for")
    endif()
  endif()
endif()

# Its headers let any nvcc read those of a newer glibc. CMake's own trials take them by CPATH.
set(VOXELIZE_NVCC_HEADERS ${CMAKE_CURRENT_LIST_DIR}/nvcc)
set(given_cpath "$ENV{CPATH}")
string(JOIN ":" trial_cpath ${VOXELIZE_NVCC_HEADERS} ${given_cpath})
set(ENV{CPATH} "${trial_cpath}")

if(VOXELIZE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()

# Whether our kernels cannot be compiled for all of these. `all` starts at 5.0 with nvcc 12.
function(voxelize_is_too_old result architectures)
  string(REPLACE native "${CMAKE_CUDA_ARCHITECTURES_NATIVE};native" architectures "${architectures}")
  string(REGEX MATCHALL "[0-9]+" numbers "${architectures}")
  list(SORT numbers COMPARE NATURAL)
  list(POP_FRONT numbers oldest)
  set(${result} OFF PARENT_SCOPE)
  if(NOT architectures OR architectures MATCHES "^all" OR oldest LESS oldest_architecture)
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

if(VOXELIZE_CUDA AND CMAKE_CUDA_COMPILER)
  if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
    set(architectures_are_given ON)
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "GPUs to build for")
    endif()
    voxelize_is_too_old(are_too_old "${CMAKE_CUDA_ARCHITECTURES}")
  endif()
  if(are_too_old)
    set(CMAKE_CUDA_ARCHITECTURES ${oldest_architecture}) # CMake tries the compiler with it.
  endif()
  enable_language(CUDA)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(VOXELIZE_HAS_CUDA ON)
  endif()
endif()

set(ENV{CPATH} "${given_cpath}")
if(NOT VOXELIZE_HAS_CUDA)
  message(STATUS "voxelize: building the CPU back end alone (CUDA is off, or there is no nvcc 12 or later)")
  return()
endif()

find_package(CUDAToolkit REQUIRED)
# Code for x.0 runs on every x.y, and the PTX on GPUs newer than these.
set(architectures ${oldest_architecture}-real 80-real 90)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND architectures 100-real 120-real)
endif()
if(NOT architectures_are_given)
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPUs to build for" FORCE)
elseif(are_too_old)
  # Not in the cache, so that a project which holds this one keeps its own.
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}")
endif()
message(STATUS "voxelize: building the CUDA back end for ${CMAKE_CUDA_ARCHITECTURES}")

# An older GPU than any built for is not usable, and `auto` then takes the CPU.
string(REGEX MATCHALL "[0-9]+" numbers "${CMAKE_CUDA_ARCHITECTURES}")
list(SORT numbers COMPARE NATURAL)
list(APPEND numbers ${oldest_architecture})
list(GET numbers 0 VOXELIZE_OLDEST_GPU)

# Compiles the .cu files of `target`. CMake before 3.25.2 does not know nvcc's C++20.
function(voxelize_configure_cuda target)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-I${VOXELIZE_NVCC_HEADERS}>")
  # No fused multiply-add unless the code asks for it, as on the host. Diagnostic 174 is an
  # expression with no effect, such as `dim3 b = (2, 2, 1)`.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--fmad=false;--expt-relaxed-constexpr;--diag-error=174;--threads=0;-Xfatbin=-compress-all>")
endfunction()
