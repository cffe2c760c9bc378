// Stands between the library and the CUDA runtime, by the linker's --wrap.
//   FAKE_GPUS=KIND,...   pretends to these cards: old, poolless, full, taken or good; or to
//                        old-driver. They compute nothing, and fault at their first launch.
//   FAULT_AT_LAUNCH=N    a real card seems to fault at that launch. It is told nothing.
#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

namespace {

const std::vector<std::string>& cards() {
    static const auto& kinds = *[] {
        auto* const listed = new std::vector<std::string>;
        const char* const text = std::getenv("FAKE_GPUS");
        std::istringstream words(text != nullptr ? text : "");
        for (std::string kind; std::getline(words, kind, ',');) listed->push_back(kind);
        return listed;
    }();
    return kinds;
}

bool is_fake() { return !cards().empty(); }

std::atomic<bool> has_faulted = false;
std::atomic<long> launches = 0;
thread_local std::vector<std::size_t> current_cards;

/// Work with no card current would start the caller's.
cudaError_t on_current_card() {
    if (current_cards.empty()) std::abort();
    return cudaSuccess;
}

template <class T>
cudaError_t give(T* to, T value) {
    *to = value;
    return cudaSuccess;
}

cudaError_t retain(void** context, int gpu) {
    *context = const_cast<std::string*>(&cards().at(gpu));
    return cards()[gpu] == "taken" ? cudaErrorDevicesUnavailable : cudaSuccess;
}

cudaError_t push(const std::string* context) {
    current_cards.push_back(context - cards().data());
    return cudaSuccess;
}

cudaError_t pop(void** /*context*/) {
    current_cards.pop_back();
    return cudaSuccess;
}

void* driver_function(std::string_view name) {
    if (name == "cuDeviceGet") return reinterpret_cast<void*>(&give<int>);
    if (name == "cuDevicePrimaryCtxRetain") return reinterpret_cast<void*>(&retain);
    return name == "cuCtxPushCurrent" ? reinterpret_cast<void*>(&push)
                                      : reinterpret_cast<void*>(&pop);
}

int attribute_of(cudaDeviceAttr which, const std::string& card) {
    if (which == cudaDevAttrComputeCapabilityMajor) return card == "old" ? 6 : 99;
    return which == cudaDevAttrMemoryPoolsSupported && card == "poolless" ? 0 : 1;
}

cudaError_t describe(cudaDeviceProp* properties, int gpu) {
    std::snprintf(properties->name, sizeof properties->name, "%s", cards().at(gpu).c_str());
    return cudaSuccess;
}

bool faults_now() {
    const char* const at = std::getenv("FAULT_AT_LAUNCH");
    return is_fake() || (at != nullptr && ++launches == std::strtol(at, nullptr, 10));
}

}  // namespace

// NOLINTBEGIN: the linker chooses the names, and the runtime the parameters.
#define JOIN(a, b) a##b
#define WRAP(name, parameters, arguments, pretence)                  \
    extern "C" cudaError_t JOIN(__real_, name) parameters;           \
    extern "C" cudaError_t JOIN(__wrap_, name) parameters {          \
        return is_fake() ? pretence : JOIN(__real_, name) arguments; \
    }
// A fault is sticky: from then on, these give it too.
#define WRAP_WORK(name, parameters, arguments, pretence)                                  \
    extern "C" cudaError_t JOIN(__real_, name) parameters;                                \
    extern "C" cudaError_t JOIN(__wrap_, name) parameters {                               \
        if (has_faulted) return cudaErrorIllegalAddress;                                  \
        return is_fake() ? (on_current_card(), pretence) : JOIN(__real_, name) arguments; \
    }

using Size = std::size_t;
using Flags = unsigned long long;
using Found = cudaDriverEntryPointQueryResult;

WRAP(cudaGetDeviceCount, (int* count), (count),
     cards()[0] == "old-driver" ? cudaErrorInsufficientDriver : give(count, int(cards().size())))
WRAP(cudaDriverGetVersion, (int* version), (version), give(version, 11040))
WRAP(cudaDeviceGetAttribute, (int* value, cudaDeviceAttr which, int gpu), (value, which, gpu),
     give(value, attribute_of(which, cards().at(gpu))))
WRAP(cudaGetDeviceProperties, (cudaDeviceProp * to, int gpu), (to, gpu), describe(to, gpu))
WRAP(cudaDeviceGetPCIBusId, (char* to, int size, int gpu), (to, size, gpu), give(to, '\0'))
#if CUDART_VERSION >= 12050
WRAP(cudaGetDriverEntryPointByVersion,
     (const char* name, void** to, unsigned version, Flags flags, Found* found),
     (name, to, version, flags, found), give(to, driver_function(name)))
#else
WRAP(cudaGetDriverEntryPoint, (const char* name, void** to, Flags flags, Found* found),
     (name, to, flags, found), give(to, driver_function(name)))
#endif
WRAP(cudaSetDevice, (int gpu), (gpu), (std::abort(), cudaSuccess))
WRAP(cudaFreeHost, (void* memory), (memory), (std::free(memory), on_current_card()))
WRAP(cudaFreeAsync, (void* memory, cudaStream_t on), (memory, on), on_current_card())

WRAP_WORK(cudaMemGetInfo, (Size * free, Size* total), (free, total),
          give(free, cards()[current_cards.back()] == "full" ? Size{1} << 20 : Size{1} << 33))
WRAP_WORK(cudaStreamCreateWithFlags, (cudaStream_t * to, unsigned flags), (to, flags), cudaSuccess)
WRAP_WORK(cudaMemPoolCreate, (cudaMemPool_t * to, const cudaMemPoolProps* how), (to, how),
          cudaSuccess)
WRAP_WORK(cudaMemPoolSetAttribute, (cudaMemPool_t pool, cudaMemPoolAttr which, void* value),
          (pool, which, value), cudaSuccess)
WRAP_WORK(cudaMallocHost, (void** to, Size size), (to, size), give(to, std::malloc(size)))
WRAP_WORK(cudaFuncGetAttributes, (cudaFuncAttributes * to, const void* kernel), (to, kernel),
          cudaSuccess)
WRAP_WORK(cudaMallocFromPoolAsync, (void** to, Size size, cudaMemPool_t pool, cudaStream_t on),
          (to, size, pool, on), give<void*>(to, &launches))
WRAP_WORK(cudaMemsetAsync, (void* to, int value, Size size, cudaStream_t on), (to, value, size, on),
          cudaSuccess)
WRAP_WORK(cudaMemcpyAsync,
          (void* to, const void* from, Size size, cudaMemcpyKind kind, cudaStream_t on),
          (to, from, size, kind, on), cudaSuccess)
WRAP_WORK(cudaPointerGetAttributes, (cudaPointerAttributes * to, const void* memory), (to, memory),
          cudaSuccess)
WRAP_WORK(cudaStreamQuery, (cudaStream_t stream), (stream), cudaSuccess)
WRAP_WORK(cudaStreamSynchronize, (cudaStream_t stream), (stream), cudaSuccess)

extern "C" cudaError_t __real_cudaLaunchKernelExC(const cudaLaunchConfig_t*, const void*, void**);
extern "C" cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* config,
                                                  const void* kernel, void** arguments) {
    if (faults_now()) has_faulted = true;
    return has_faulted ? cudaErrorIllegalAddress
                       : __real_cudaLaunchKernelExC(config, kernel, arguments);
}
// NOLINTEND
