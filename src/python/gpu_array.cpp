#include "python/gpu_array.hpp"

#include <functional>
#include <numeric>
#include <voxelize/error.hpp>

#include "platform/host_memory.hpp"
#include "platform/process_bound.hpp"

#ifdef VOXELIZE_HAS_CUDA
#include "runtime/cuda/check.cuh"
#include "runtime/cuda/current_gpu.hpp"
#endif

namespace voxelize::python {
namespace {

#ifdef VOXELIZE_HAS_CUDA
struct Release {
    void* context;
    void operator()(void* data) const {
        const cuda::CurrentGpu current(context);
        // The consumer may still have work queued that reads it, on any stream.
        cudaDeviceSynchronize();
        cudaFree(data);
        cudaGetLastError();
    }
};

std::shared_ptr<void> allocate(int gpu, std::size_t bytes) {
    void* const context = cuda::context_of(gpu);
    const cuda::CurrentGpu current(context);
    void* data = nullptr;
    const cudaError_t status = cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
        cudaGetLastError();
        throw LimitError("an array of " + format_bytes(bytes) +
                         " does not fit on the GPU; lower the resolution");
    }
    cuda::check(status, "allocating");
    return {data, Release{context}};
}
#else
std::shared_ptr<void> allocate(int /*gpu*/, std::size_t /*bytes*/) {
    throw DeviceError("this build has no CUDA; install voxelize where nvcc is on the PATH");
}
#endif

}  // namespace

void finish_on_own_stream([[maybe_unused]] int gpu, [[maybe_unused]] const nb::callable& work) {
#ifdef VOXELIZE_HAS_CUDA
    const cuda::CurrentGpu current(cuda::context_of(gpu));
    cudaStream_t stream = nullptr;
    cuda::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    const std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> owner(stream,
                                                                           cudaStreamDestroy);
    work(reinterpret_cast<std::uintptr_t>(stream));
    const nb::gil_scoped_release released;
    cuda::check(cudaStreamSynchronize(stream), "running kernels");
#endif
}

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
