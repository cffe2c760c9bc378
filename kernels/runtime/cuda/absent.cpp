// Takes the CUDA back end's place in a build without nvcc.
#include <voxelize/error.hpp>

#include "runtime/device.hpp"

namespace voxelize {

CudaStatus cuda_status() { return {.problem = "voxelize was built without CUDA"}; }

std::shared_ptr<Backend> make_cuda_backend(int /*gpu*/, const DeviceOptions& /*options*/) {
    throw DeviceError(cuda_status().problem + "; use `device=cpu`, or build it again with nvcc");
}

const char* gpu_fault() { return nullptr; }

std::shared_ptr<Device> first_usable_gpu(const DeviceOptions& /*options*/,
                                         std::vector<Warning>& /*passed_over*/) {
    return nullptr;
}

}  // namespace voxelize
