#include "python/gpu_array.hpp"

#include <functional>
#include <numeric>
#include <voxelize/error.hpp>

#include "base/host_memory.hpp"
#include "python/process_bound.hpp"

#ifdef VOXELIZE_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace voxelize::python {
namespace {

#ifdef VOXELIZE_HAS_CUDA
/// Makes a CUDA call on `gpu`, and leaves the thread's device and error state as they were.
template <class Call>
cudaError_t on_gpu(int gpu, Call call) {
    int previous = gpu;
    cudaError_t status = cudaGetDevice(&previous);
    if (status == cudaSuccess) status = cudaSetDevice(gpu);
    if (status == cudaSuccess) status = call();
    if (previous != gpu) cudaSetDevice(previous);
    if (status != cudaSuccess) cudaGetLastError();
    return status;
}

struct Release {
    int gpu;
    void operator()(void* data) const {
        // The consumer may still have work queued that reads it, on any stream.
        on_gpu(gpu, [&] {
            cudaDeviceSynchronize();
            return cudaFree(data);
        });
    }
};

std::shared_ptr<void> allocate(int gpu, std::size_t bytes) {
    void* data = nullptr;
    const cudaError_t status = on_gpu(gpu, [&] { return cudaMalloc(&data, bytes); });
    if (status == cudaErrorMemoryAllocation) {
        throw LimitError("an array of " + format_bytes(bytes) +
                         " does not fit on the GPU; lower the resolution");
    }
    if (status != cudaSuccess) throw DeviceError(cudaGetErrorString(status));
    return {data, Release{gpu}};
}
#else
std::shared_ptr<void> allocate(int /*gpu*/, std::size_t /*bytes*/) {
    throw DeviceError("this build has no CUDA; install voxelize where nvcc is on the PATH");
}
#endif

}  // namespace

nb::ndarray<nb::array_api> gpu_array(int gpu, const std::vector<std::size_t>& shape,
                                     std::string_view dtype) {
    const nb::dlpack::dtype type = dtype == "uint8"     ? nb::dtype<std::uint8_t>()
                                   : dtype == "uint16"  ? nb::dtype<std::uint16_t>()
                                   : dtype == "uint32"  ? nb::dtype<std::uint32_t>()
                                   : dtype == "int32"   ? nb::dtype<std::int32_t>()
                                   : dtype == "float64" ? nb::dtype<double>()
                                                        : nb::dtype<float>();
    const std::size_t bytes =
        std::accumulate(shape.begin(), shape.end(), std::size_t{type.bits} / 8, std::multiplies());
    using Owner = ProcessBound<std::shared_ptr<void>>;
    // Consumers ask a pointer for its device, so an empty array has one too.
    auto* memory = new Owner(allocate(gpu, std::max<std::size_t>(bytes, 1)));
    const nb::capsule owner(memory, [](void* held) noexcept { delete static_cast<Owner*>(held); });
    return {(*memory)->get(),        shape.size(), shape.data(), owner, nullptr, type,
            nb::device::cuda::value, gpu};
}

}  // namespace voxelize::python
