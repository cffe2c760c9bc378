# Enables CUDA where it can be built, and sets VOXELIZE_HAS_CUDA.
set(VOXELIZE_HAS_CUDA OFF)
if(VOXELIZE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()

if(VOXELIZE_CUDA AND CMAKE_CUDA_COMPILER)
  if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
    set(architectures_are_given ON)
  endif()
  enable_language(CUDA)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
    set(VOXELIZE_HAS_CUDA ON)
  endif()
endif()

if(NOT VOXELIZE_HAS_CUDA)
  message(STATUS "voxelize: building the CPU back end alone (CUDA is off, or there is no nvcc 12 or later)")
  return()
endif()

find_package(CUDAToolkit REQUIRED)
if(NOT architectures_are_given)
  # Code for x.0 runs on every x.y, and the PTX on GPUs newer than these.
  set(architectures 75-real 80-real 90)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100-real 120-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPUs to build for" FORCE)
endif()
message(STATUS "voxelize: building the CUDA back end for ${CMAKE_CUDA_ARCHITECTURES}")

# An older GPU than any built for is not usable, and `auto` then takes the CPU.
string(REGEX MATCHALL "[0-9]+" numbers "${CMAKE_CUDA_ARCHITECTURES}")
list(SORT numbers COMPARE NATURAL)
list(APPEND numbers 75)
list(GET numbers 0 VOXELIZE_OLDEST_GPU)

# Compiles the .cu files of `target`. CMake before 3.25.2 does not know nvcc's C++20.
function(voxelize_configure_cuda target)
  # No fused multiply-add unless the code asks for it, as on the host. Diagnostic 174 is an
  # expression with no effect, such as `dim3 b = (2, 2, 1)`.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--fmad=false;--expt-relaxed-constexpr;--diag-error=174;--threads=0;-Xfatbin=-compress-all>")
endfunction()
