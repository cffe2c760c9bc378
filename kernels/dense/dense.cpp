// Copies of results into the caller's dense device arrays.
#include "dense/copies.hpp"
#include "grid/bricks.hpp"

namespace voxelize {
namespace {

u64 volume_of(const DeviceGrid& grid) { return Box{{}, grid.placement().dims}.volume(); }

template <class Word>
void queue_copy(const cuda::Queue& queue, const ChunkedGrid& result, const Field& field,
                Order order, Word* out) {
    const Point dims = to_point(result.header.placement.dims);
    const Vector<u64> n = dims.as<u64>();
    const Vector<u64> strides =
        order == Order::x_fastest ? Vector<u64>{1, n.x, n.x * n.y} : Vector<u64>{n.y * n.z, n.z, 1};
    if (is_values(field)) {
        launch_on(queue, n.x * n.y * n.z,
                  Fill<u32>{reinterpret_cast<u32*>(out), bits_as<u32>(result.header.background)});
    }
    for (const Chunk& chunk : result.chunks()) {
        launch_on(queue, chunk.keys.size() * brick_voxels,
                  CopyDense<Word>{chunk.bricks(dims), chunk.packing(),
                                  view_of<Word>(field, result.header, chunk), chunk.inside.data(),
                                  chunk.runs.data(), strides, out});
    }
}

}  // namespace

void copy_field_bytes(std::span<const DeviceGrid> grids, std::string_view name, std::byte* out,
                      Order order, Stream stream) {
    const Field& field = field_named(name);
    if (grids.empty()) return;
    Backend& backend = backend_of(grids);
    std::vector<u64> starts{0};
    for (const DeviceGrid& grid : grids)
        starts.push_back(starts.back() + volume_of(grid) * field.bytes());
    as_if_on(stream, backend, [&] {
        check_output(backend, out);
        if (!is_values(field)) backend.clear(out, starts.back());
        launch_for_each(backend, grids.size(), [&](std::size_t index, const cuda::Queue& queue) {
            const ChunkedGrid& result = ChunkedGrid::of(grids[index]);
            std::byte* const own = out + starts[index];
            with_word_of(field, [&]<class Word>(Word) {
                queue_copy(queue, result, field, order, reinterpret_cast<Word*>(own));
            });
        });
    });
}

void DeviceGrid::copy_field_bytes(std::string_view name, std::byte* out, Order order,
                                  Stream stream) const {
    voxelize::copy_field_bytes({this, 1}, name, out, order, stream);
}

void DeviceGrid::copy_occupancy(std::uint8_t* out, Order order, Stream stream) const {
    copy_field_bytes("occupancy", reinterpret_cast<std::byte*>(out), order, stream);
}

}  // namespace voxelize
