#include <optional>
#include <voxelize/error.hpp>

#include "engine/loaded_mesh.hpp"
#include "engine/run.hpp"
#include "engine/run_step.hpp"
#include "steps/dense.hpp"

namespace voxelize {
namespace {

/// Does `work` on the back end's own stream, as if it had been queued on `stream`. The result's
/// memory is freed on that stream too, so it cannot go before the work is done.
template <class Work>
void as_if_on(Stream stream, Backend& backend, Work work) {
    backend.enter([&] {
        backend.order(stream, backend.queue().stream);
        work();
        backend.order(backend.queue().stream, stream);
    });
}

/// The voxelizer may be running on another thread, so these leave its budget and progress alone.
template <class Step>
void launch([[maybe_unused]] const Backend& backend, [[maybe_unused]] u64 count,
            [[maybe_unused]] const Step& step) {
#ifdef VOXELIZE_HAS_CUDA
    cuda::launch(backend.queue(), count, step);
#endif
}

template <class T>
auto scratch(Backend& backend, u64 size) {
    const auto release = [&backend](T* memory) { backend.free(memory); };
    std::unique_ptr<T, decltype(release)> memory(
        static_cast<T*>(backend.allocate(size * sizeof(T))), release);
    if (!memory) throw LimitError("the GPU's memory ran out; try a lower resolution");
    return memory;
}

void check_output(const Backend& backend, const void* out) {
    if (!backend.can_reach(out))
        throw DeviceError("the output array is not in the memory of the grid's GPU; make it there");
}

template <class T>
void copy_dense(const DeviceResult& result, T* out, Order order, Stream stream) {
    constexpr bool wants_values = std::is_same_v<T, float>;
    Backend& backend = result.backend();
    const GridData& header = result.header;
    const Point dims = to_point(header.placement.dims);
    const Vector<u64> n = dims.as<u64>();
    const Vector<u64> strides =
        order == Order::x_fastest ? Vector<u64>{1, n.x, n.x * n.y} : Vector<u64>{n.y * n.z, n.z, 1};
    const bool is_sdf = header.mode == Mode::sdf;
    const T full = !is_sdf ? T{1} : wants_values ? static_cast<T>(-header.background) : T{0};
    as_if_on(stream, backend, [&] {
        check_output(backend, out);
        if constexpr (wants_values) {
            launch(backend, n.x * n.y * n.z, Fill<float>{out, header.background});
        } else {
            backend.clear(out, n.x * n.y * n.z);
        }
        for (const TileResult& tile : result.tiles()) {
            launch(backend, tile.keys.size() * brick_voxels,
                   CopyDense<T>{tile.bricks(dims), tile.packing(),
                                wants_values ? tile.values.data() : nullptr, tile.inside.data(),
                                tile.runs.data(), full, strides, out});
        }
    });
}

template <class View>
DeviceGrid run_keeping_tiles(Voxelizer& voxelizer, const View& mesh, const Options& options,
                             std::optional<Stream> after) {
    const std::shared_ptr<Backend>& backend = BackendAccess::of(voxelizer);
    if (!backend->is_gpu())
        throw DeviceError("device memory needs a voxelizer on a GPU, and this one is on the CPU");
    const auto result = std::make_shared<DeviceResult>(backend, true);
    backend->enter([&] {
        if (after) backend->order(*after, backend->queue().stream);
        run_mesh(mesh, options, *result);
    });
    return DeviceGrid(result);
}

}  // namespace

DeviceGrid::DeviceGrid(std::shared_ptr<const DeviceResult> result) : result_(std::move(result)) {}

const Placement& DeviceGrid::placement() const { return result_->header.placement; }
Mode DeviceGrid::mode() const { return result_->header.mode; }
std::uint64_t DeviceGrid::voxel_count() const { return result_->header.voxel_count; }
std::uint64_t DeviceGrid::triangles_processed() const {
    return result_->header.triangles_processed;
}
const std::vector<Warning>& DeviceGrid::warnings() const { return result_->header.warnings; }
int DeviceGrid::gpu() const { return result_->backend().gpu(); }

void DeviceGrid::copy_occupancy(std::uint8_t* out, Order order, Stream stream) const {
    copy_dense(*result_, out, order, stream);
}

void DeviceGrid::copy_values(float* out, Order order, Stream stream) const {
    copy_dense(*result_, out, order, stream);
}

void DeviceGrid::copy_coordinates(std::int32_t* out, Stream stream) const {
    if (voxel_count() == 0) return;
    Backend& backend = result_->backend();
    as_if_on(stream, backend, [&] {
        check_output(backend, out);
        auto* rows = reinterpret_cast<Point*>(out);
        for (const TileResult& tile : result_->tiles()) {
            const BrickList bricks = tile.bricks(to_point(placement().dims));
            const u16* runs = mode() != Mode::sdf ? tile.runs.data() : nullptr;
            const auto counts = scratch<u32>(backend, bricks.count);
            const auto firsts = scratch<u64>(backend, bricks.count);
            launch(backend, bricks.count,
                   CountCoordinates{bricks, tile.set.data(), runs, counts.get()});
            backend.scan(counts.get(), firsts.get(), static_cast<u32>(bricks.count));
            launch(backend, bricks.count * brick_voxels,
                   CopyCoordinates{bricks, tile.set.data(), runs, firsts.get(), rows});
            rows += tile.voxels;
        }
    });
}

Grid DeviceGrid::download() const {
    const std::shared_ptr<Backend> host = make_cpu_backend({});
    std::vector<TileResult> tiles;
    try {
        result_->backend().enter([&] {
            for (const TileResult& tile : result_->tiles())
                tiles.push_back(tile.copied_to(*host, result_->backend()));
        });
    } catch (const OutOfMemory&) {
        throw LimitError(
            "the result does not fit in this machine's memory; use a lower resolution");
    }
    return result_->to_grid(std::move(tiles));
}

DeviceGrid run_on_device(Voxelizer& voxelizer, const DeviceMeshView& mesh, const Options& options,
                         Stream stream) {
    return run_keeping_tiles(voxelizer, mesh, options, stream);
}

DeviceGrid run_on_device(Voxelizer& voxelizer, const MeshView& mesh, const Options& options) {
    return run_keeping_tiles(voxelizer, mesh, options, std::nullopt);
}

}  // namespace voxelize
