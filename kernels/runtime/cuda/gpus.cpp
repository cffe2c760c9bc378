// Which GPUs there are, and why some cannot be used.
#include "runtime/cuda/gpus.hpp"

#include <fmt/format.h>

#include <atomic>

#include "platform/host_memory.hpp"
#include "runtime/cuda/check.cuh"
#include "runtime/cuda/current_gpu.hpp"
#include "runtime/cuda/free_memory.hpp"

namespace voxelize {
namespace {

using cuda::attribute;
using cuda::check;

constexpr const char* no_driver = "no NVIDIA driver is installed";
constinit std::atomic<const char*> fault = nullptr;

std::string version_text(int version) {
    return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// Why there is no GPU, or else nothing and their `count`.
std::string count_gpus(int& count) {
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0) return {};
    static_cast<void>(cudaGetLastError());
    count = 0;
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return no_driver;
    if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
    return fmt::format("the NVIDIA driver is for CUDA {}, and this build needs {}",
                       version_text(driver), version_text(CUDART_VERSION));
}

/// It starts nothing on the card.
std::string problem_of(int gpu) {
    if (const char* error = gpu_fault())
        return fmt::format("CUDA failed earlier in this process ({})", error);
    const int capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor, gpu) +
                           attribute(cudaDevAttrComputeCapabilityMinor, gpu);
    if (capability < VOXELIZE_OLDEST_GPU) {
        return fmt::format("its compute capability is {:.1f}, and this build needs {:.1f}",
                           capability / 10.0, VOXELIZE_OLDEST_GPU / 10.0);
    }
    return attribute(cudaDevAttrMemoryPoolsSupported, gpu) == 0 ? "it has no memory pools" : "";
}

std::string problem_if_full(u64 free) {
    constexpr u64 least_room = u64{256} << 20;
    return free < least_room ? fmt::format("it is full, with {} free", format_bytes(free)) : "";
}

std::string not_usable(int gpu, std::string_view problem) {
    return fmt::format("the GPU cuda:{} is not usable: {}", gpu, problem);
}

/// Null, with the reason in `problem`, if it cannot be used.
std::shared_ptr<Device> try_to_start(int gpu, const DeviceOptions& options, std::string& problem) {
    try {
        if (problem = problem_of(gpu); !problem.empty()) return nullptr;
        const cuda::CurrentGpu current(cuda::context_of(gpu));
        std::size_t free = 0;
        std::size_t total = 0;
        check(cudaMemGetInfo(&free, &total), "starting");
        if (problem = problem_if_full(free); !problem.empty()) return nullptr;
        return cuda::start_backend(gpu, options);
    } catch (const DeviceError& error) {
        problem = error.what();
        problem = problem.substr(0, problem.find("; try"));
        return nullptr;
    }
}

}  // namespace

int cuda::attribute(cudaDeviceAttr which, int gpu) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, gpu), "asking about the GPU");
    return value;
}

void cuda::look_for_fault(cudaStream_t stream) {
    const cudaError_t status = cudaStreamQuery(stream);
    static_cast<void>(cudaGetLastError());
    if (status != cudaSuccess && status != cudaErrorNotReady) fault = cudaGetErrorString(status);
}

const char* gpu_fault() { return fault; }

std::shared_ptr<Backend> make_cuda_backend(int gpu, const DeviceOptions& options) {
    int count = 0;
    std::string problem = count_gpus(count);
    if (problem.empty() && gpu >= count)
        problem = fmt::format("the last GPU here is cuda:{}", count - 1);
    if (problem.empty()) problem = problem_of(gpu);
    if (!problem.empty()) throw DeviceError(not_usable(gpu, problem) + "; try `device=cpu`");
    return cuda::start_backend(gpu, options);
}

std::shared_ptr<Device> first_usable_gpu(const DeviceOptions& options,
                                         std::vector<Warning>& passed_over) {
    int count = 0;
    std::string problem = count_gpus(count);
    if (!problem.empty() && problem != no_driver &&
        problem != cudaGetErrorString(cudaErrorNoDevice)) {
        passed_over.push_back({"gpu_not_used", "no GPU is usable: " + problem});
    }
    for (int gpu = 0; gpu < count; ++gpu) {
        if (auto device = try_to_start(gpu, options, problem)) return device;
        passed_over.push_back({"gpu_not_used", not_usable(gpu, problem)});
    }
    return nullptr;
}

CudaStatus cuda_status() {
    int count = 0;
    CudaStatus status{.version = version_text(CUDART_VERSION), .problem = count_gpus(count)};
    for (int gpu = 0; gpu < count; ++gpu) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, gpu), "asking about the GPU");
        std::string problem = problem_of(gpu);
        if (problem.empty()) problem = problem_if_full(cuda::free_memory_of(gpu).value_or(~u64{0}));
        status.gpus.push_back({gpu, properties.name, properties.totalGlobalMem, problem});
    }
    return status;
}

}  // namespace voxelize
