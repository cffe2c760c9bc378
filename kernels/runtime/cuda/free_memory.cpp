#include "runtime/cuda/free_memory.hpp"

#include <dlfcn.h>

#include <array>

#include "runtime/cuda/check.cuh"

namespace voxelize::cuda {
namespace {

/// As `nvmlMemory_t`. NVML's header is not among the compiler's.
struct Memory {
    std::uint64_t total, free, used;
};

template <class... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
    static void* const library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    void* const function = library != nullptr ? dlsym(library, name) : nullptr;
    return function != nullptr &&
           reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

std::optional<std::uint64_t> free_memory_of(int gpu) {
    std::array<char, 32> address{};
    check(cudaDeviceGetPCIBusId(address.data(), address.size(), gpu), "asking about the GPU");
    if (!call_nvml("nvmlInit_v2")) return std::nullopt;
    void* card = nullptr;
    Memory memory{};
    const bool is_known = call_nvml("nvmlDeviceGetHandleByPciBusId_v2", address.data(), &card) &&
                          call_nvml("nvmlDeviceGetMemoryInfo", card, &memory);
    call_nvml("nvmlShutdown");
    return is_known ? std::optional(memory.free) : std::nullopt;
}

}  // namespace voxelize::cuda
