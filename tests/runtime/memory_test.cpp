// `peak_memory` and `max_memory` against what the allocators gave out, by the linker's --wrap.
#include <map>
#include <mutex>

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
static cudaMemPool_t newest_pool = nullptr;
extern "C" cudaError_t __real_cudaMemPoolCreate(cudaMemPool_t*, const cudaMemPoolProps*);
extern "C" cudaError_t __wrap_cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* how) {
    const cudaError_t status = __real_cudaMemPoolCreate(pool, how);
    newest_pool = *pool;
    return status;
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
    Voxelizer voxelizer({.device = device, .max_memory = limit});
    const std::uint64_t before = host().most = host().held;
    const Grid grid = voxelizer.run(mesh, {.resolution = 768, .mode = mode});
    std::uint64_t measured = host().most - before;
#ifdef VOXELIZE_HAS_CUDA
    if (device != "cpu") {
        REQUIRE(cudaMemPoolGetAttribute(newest_pool, cudaMemPoolAttrUsedMemHigh, &measured) ==
                cudaSuccess);
    }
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

}  // namespace voxelize::test
