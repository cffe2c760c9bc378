// Every CUDA call and launch goes through this.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <voxelize/error.hpp>

namespace voxelize::cuda {

inline void check(cudaError_t status, const char* doing) {
    if (status == cudaSuccess) return;
    // Forget the error, so that a later launch is not blamed for it.
    static_cast<void>(cudaGetLastError());
    throw DeviceError(std::string("CUDA failed while ") + doing + ": " +
                      cudaGetErrorString(status) + "; try `device=cpu`");
}

}  // namespace voxelize::cuda
