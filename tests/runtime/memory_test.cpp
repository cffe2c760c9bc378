// What the allocators give out, seen and limited by the linker's --wrap.
#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "runtime/buffer.hpp"
#include "support/backends.hpp"
#include "support/random_meshes.hpp"

#ifdef VOXELIZE_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

struct HostBlocks {
    std::recursive_mutex mutex;
    std::map<void*, std::size_t> sizes;
    std::uint64_t held = 0;
    std::uint64_t most = 0;
};

HostBlocks& host() {
    static auto& blocks = *new HostBlocks;
    return blocks;
}

#ifdef VOXELIZE_HAS_CUDA
/// While it is there, the GPU seems to have only so many bytes for the pools that are used.
class Card {
public:
    explicit Card(std::uint64_t bytes) : bytes_(bytes) { current = this; }
    Card(const Card&) = delete;
    Card& operator=(const Card&) = delete;
    ~Card() { current = nullptr; }

    /// What other pools keep idle is not to be had.
    bool admits(std::uint64_t bytes, cudaMemPool_t own) {
        pools_.insert(own);
        const std::uint64_t idle = attribute_of(own, cudaMemPoolAttrReservedMemCurrent) -
                                   attribute_of(own, cudaMemPoolAttrUsedMemCurrent);
        return total(cudaMemPoolAttrReservedMemCurrent) - idle + bytes <= bytes_;
    }

    [[nodiscard]] std::uint64_t total(cudaMemPoolAttr which) const {
        std::uint64_t sum = 0;
        for (cudaMemPool_t pool : pools_) sum += attribute_of(pool, which);
        return sum;
    }

    static inline Card* current = nullptr;

private:
    static std::uint64_t attribute_of(cudaMemPool_t pool, cudaMemPoolAttr which) {
        std::uint64_t value = 0;
        CHECK(cudaMemPoolGetAttribute(pool, which, &value) == cudaSuccess);
        return value;
    }

    std::uint64_t bytes_;
    std::set<cudaMemPool_t> pools_;
};
#endif

}  // namespace

// NOLINTBEGIN: the linker chooses the names.
extern "C" int __real_posix_memalign(void**, std::size_t, std::size_t);
extern "C" int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t size) {
    if (const int error = __real_posix_memalign(memory, alignment, size)) return error;
    const std::scoped_lock lock(host().mutex);
    host().sizes[*memory] = size;
    host().most = std::max(host().most, host().held += size);
    return 0;
}

extern "C" void __real_free(void*);
extern "C" void __wrap_free(void* memory) {
    const std::scoped_lock lock(host().mutex);
    if (const auto block = host().sizes.extract(memory)) host().held -= block.mapped();
    __real_free(memory);
}

#ifdef VOXELIZE_HAS_CUDA
extern "C" cudaError_t __real_cudaMallocFromPoolAsync(void**, std::size_t, cudaMemPool_t,
                                                      cudaStream_t);
extern "C" cudaError_t __wrap_cudaMallocFromPoolAsync(void** memory, std::size_t bytes,
                                                      cudaMemPool_t pool, cudaStream_t stream) {
    if (Card::current != nullptr && !Card::current->admits(bytes, pool))
        return cudaErrorMemoryAllocation;
    return __real_cudaMallocFromPoolAsync(memory, bytes, pool, stream);
}
#endif
// NOLINTEND

namespace voxelize::test {
namespace {

struct Peaks {
    double reported;
    double measured;
};

Peaks peaks_of(const std::string& device, const Mesh& mesh, Mode mode, std::uint64_t limit) {
#ifdef VOXELIZE_HAS_CUDA
    Card card(UINT64_MAX);
#endif
    Voxelizer voxelizer({.device = device, .max_memory = limit});
    const std::uint64_t before = host().most = host().held;
    const Grid grid = voxelizer.run(mesh, {.resolution = 768, .mode = mode});
    std::uint64_t measured = host().most - before;
#ifdef VOXELIZE_HAS_CUDA
    if (device != "cpu") measured = card.total(cudaMemPoolAttrUsedMemHigh);
#endif
    return {static_cast<double>(voxelizer.peak_memory()), static_cast<double>(measured)};
}

}  // namespace

BACKEND_TEST("the allocator gives out what peak_memory says, and no more than max_memory") {
    const Mesh mesh = RandomMeshes(1).blob({}, 1, 4);
    const Peaks whole = peaks_of(voxelizer.device(), mesh, Mode::solid, 1 << 30);
    CHECK(whole.measured == doctest::Approx(whole.reported).epsilon(0.1));
    const double limit = whole.reported / 2;
    const Peaks tiled =
        peaks_of(voxelizer.device(), mesh, Mode::solid, static_cast<std::uint64_t>(limit));
    CHECK(tiled.measured <= 1.1 * limit);
}

BACKEND_TEST("arrays of zeros are so however often their memory was used, and leave others alone") {
    Backend& backend = *BackendAccess::of(voxelizer);
    backend.enter([&] {
        const std::vector<u32> ones(100'000, 1);
        Buffer<u32> held;
        for (int turn = 0; turn < 90; ++turn) {
            auto array = Buffer<u32>::zeroed(backend, ones.size() - turn);
            REQUIRE(std::ranges::max(array.read_first(array.size())) == 0);
            backend.copy(array.data(), ones.data(), array.bytes());
            if (turn == 30) held = std::move(array);
            if (turn != 60) continue;
            CHECK(std::ranges::min(held.read_first(held.size())) == 1);
            held = {};
        }
    });
}

#ifdef VOXELIZE_HAS_CUDA
GPU_TEST("a card's memory serves small and large arrays in turn") {
    Card card(1 << 30);
    const Voxelizer voxelizer({.device = "cuda"});
    Backend& backend = *BackendAccess::of(voxelizer);
    const auto hold = [&](int arrays, u64 megabytes) {
        backend.enter([&] {
            std::vector<Buffer<u8>> held(arrays);
            for (Buffer<u8>& array : held) array = Buffer<u8>::zeroed(backend, megabytes << 20);
        });
    };
    CHECK_NOTHROW(hold(24, 32));
    CHECK_NOTHROW(hold(1, 768));
    CHECK_NOTHROW(hold(24, 32));
    CHECK_THROWS(hold(2, 768));
    CHECK_NOTHROW(hold(1, 768));
}
#endif

}  // namespace voxelize::test
