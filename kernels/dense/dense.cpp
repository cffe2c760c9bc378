// `DeviceGrid`'s copies into the caller's device arrays.
#include <voxelize/error.hpp>

#include "dense/on_stream.hpp"
#include "dense/steps.hpp"
#include "grid/bricks.hpp"
#include "grid/chunked_grid.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {
namespace {

template <class T>
auto scratch(Backend& backend, u64 size) {
    const auto release = [&backend](T* memory) { backend.free(memory); };
    std::unique_ptr<T, decltype(release)> memory(
        static_cast<T*>(backend.allocate(size * sizeof(T))), release);
    if (!memory) throw LimitError("the GPU's memory ran out; try a lower resolution");
    return memory;
}

template <class T>
void copy_dense(const ChunkedGrid& result, T* out, Order order, Stream stream) {
    constexpr bool wants_values = std::is_same_v<T, float>;
    Backend& backend = result.backend();
    const GridData& header = result.header;
    const Point dims = to_point(header.placement.dims);
    const Vector<u64> n = dims.as<u64>();
    const Vector<u64> strides =
        order == Order::x_fastest ? Vector<u64>{1, n.x, n.x * n.y} : Vector<u64>{n.y * n.z, n.z, 1};
    const bool is_sdf = is_level_set(header.mode);
    const T full = !is_sdf ? T{1} : wants_values ? static_cast<T>(-header.background) : T{0};
    as_if_on(stream, backend, [&] {
        check_output(backend, out);
        if constexpr (wants_values) {
            launch(backend, n.x * n.y * n.z, Fill<float>{out, header.background});
        } else {
            backend.clear(out, n.x * n.y * n.z);
        }
        for (const Chunk& chunk : result.chunks()) {
            launch(backend, chunk.keys.size() * brick_voxels,
                   CopyDense<T>{chunk.bricks(dims), chunk.packing(),
                                wants_values ? chunk.field<float>(FieldId::values) : nullptr,
                                chunk.inside.data(), chunk.runs.data(), full, strides, out});
        }
    });
}

}  // namespace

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
        for (const Chunk& chunk : result_->chunks()) {
            const BrickList bricks = chunk.bricks(to_point(placement().dims));
            const u16* runs = !is_level_set(mode()) ? chunk.runs.data() : nullptr;
            const auto counts = scratch<u32>(backend, bricks.count);
            const auto firsts = scratch<u64>(backend, bricks.count);
            launch(backend, bricks.count,
                   CountCoordinates{bricks, chunk.set.data(), runs, counts.get()});
            backend.scan(counts.get(), firsts.get(), static_cast<u32>(bricks.count));
            launch(backend, bricks.count * brick_voxels,
                   CopyCoordinates{bricks, chunk.set.data(), runs, firsts.get(), rows});
            rows += chunk.voxels;
        }
    });
}

}  // namespace voxelize
