// Between the CUDA back end and the choice of a GPU for it.
#pragma once

#include <cuda_runtime_api.h>

#include "runtime/device.hpp"

namespace voxelize::cuda {

/// Throws `DeviceError` if it does not start.
std::shared_ptr<Device> start_backend(int gpu, const DeviceOptions& options);

/// After an error: if it is one that every later call would give too, `gpu_fault` is set.
void look_for_fault(cudaStream_t stream);

int attribute(cudaDeviceAttr which, int gpu);

}  // namespace voxelize::cuda
