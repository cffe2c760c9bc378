if(NOT VOXELIZE_HAS_CUDA)
  voxelize_add_component(kernels SOURCES no_cuda.cpp)
  return()
endif()

voxelize_add_component(kernels
  SOURCES cuda_backend.cpp scan.cu surface.cu values.cu volume.cu
  LIBRARIES CUDA::cudart_static)
voxelize_configure_cuda(voxelize_kernels)
target_compile_definitions(voxelize_kernels PRIVATE VOXELIZE_OLDEST_GPU=${VOXELIZE_OLDEST_GPU})
