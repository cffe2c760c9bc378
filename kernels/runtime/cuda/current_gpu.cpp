#include "runtime/cuda/current_gpu.hpp"

#include <cuda.h>

#include "runtime/cuda/check.cuh"

namespace voxelize::cuda {
namespace {

/// Through the runtime, so that the program does not link the driver.
template <class Function>
Function* from_driver(const char* name) {
    void* function = nullptr;
#if CUDART_VERSION >= 12050
    check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault), "starting");
#else
    check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), "starting");
#endif
    if (function == nullptr) check(cudaErrorInsufficientDriver, "starting");
    return reinterpret_cast<Function*>(function);
}

struct Driver {
    decltype(&cuDeviceGet) device = from_driver<decltype(cuDeviceGet)>("cuDeviceGet");
    decltype(&cuDevicePrimaryCtxRetain) retain =
        from_driver<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
    decltype(&cuCtxPushCurrent) push = from_driver<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent");
    decltype(&cuCtxPopCurrent) pop = from_driver<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent");
};

const Driver& driver() {
    static const Driver functions;
    return functions;
}

}  // namespace

void* context_of(int gpu) {
    CUdevice device = 0;
    CUcontext context = nullptr;
    // The driver's errors have the runtime's numbers.
    check(static_cast<cudaError_t>(driver().device(&device, gpu)), "starting");
    check(static_cast<cudaError_t>(driver().retain(&context, device)), "starting");
    return context;
}

CurrentGpu::CurrentGpu(void* context) noexcept
    : is_pushed_(driver().push(static_cast<CUcontext>(context)) == CUDA_SUCCESS) {}

CurrentGpu::~CurrentGpu() {
    CUcontext ours = nullptr;
    if (is_pushed_) driver().pop(&ours);
}

}  // namespace voxelize::cuda
