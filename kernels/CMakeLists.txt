# Each stage's folder has its steps, the host code that runs them, and a .cu that lists them.
file(GLOB host_sources CONFIGURE_DEPENDS */*.cpp runtime/cpu/*.cpp)
if(NOT VOXELIZE_HAS_CUDA)
  list(FILTER host_sources EXCLUDE REGEX "/batched/[^/]*$")
  voxelize_add_component(kernels SOURCES ${host_sources} runtime/cuda/absent.cpp)
  return()
endif()

find_package(Boost CONFIG REQUIRED COMPONENTS context)
file(GLOB device_sources CONFIGURE_DEPENDS */*.cu runtime/cuda/*.cu)
voxelize_add_component(kernels
  SOURCES ${host_sources} ${device_sources} runtime/cuda/backend.cpp
    runtime/cuda/current_gpu.cpp runtime/cuda/free_memory.cpp runtime/cuda/gpus.cpp
    runtime/cuda/memory_pools.cpp
  LIBRARIES CUDA::cudart_static Boost::context)
voxelize_configure_cuda(voxelize_kernels)
set_source_files_properties(runtime/cuda/gpus.cpp PROPERTIES
  COMPILE_DEFINITIONS VOXELIZE_OLDEST_GPU=${VOXELIZE_OLDEST_GPU})
