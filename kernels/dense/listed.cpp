// Copies of results into the caller's device arrays of one row for each set voxel.
#include <algorithm>

#include "dense/copies.hpp"
#include "dense/list_steps.hpp"
#include "grid/bricks.hpp"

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

u64 bricks_in(const ChunkedGrid& result) {
    u64 bricks = 0;
    for (const Chunk& chunk : result.chunks()) bricks += chunk.keys.size();
    return bricks;
}

BoxPieces pieces_of(const GridHeader& header, const Chunk& chunk) {
    return {chunk.bricks(to_point(header.placement.dims)), chunk.packing(),
            is_level_set(header.kind()) ? nullptr : chunk.runs.data(),
            chunk.field<u16>(FieldId::label), chunk.run_labels.data()};
}

CountRows count_rows(const GridHeader& header, const Chunk& chunk, u32* in_bricks, u32* in_boxes) {
    CountRows step{pieces_of(header, chunk),
                   header.has_volume() && !is_level_set(header.kind()),
                   {},
                   in_bricks,
                   in_boxes};
    for (const Field& field : fields)
        step.fields[static_cast<std::size_t>(field.id)] = PlainField::of(chunk, field);
    return step;
}

/// `rows_of(index, chunk)` gives what writes that chunk's rows. One scan places them all: it runs
/// over each grid's bricks, and then over their pieces for its boxes.
template <class RowsOf>
void list_on_device(Backend& backend, std::span<const DeviceGrid> grids, RowsOf rows_of) {
    std::vector<u64> offsets{0};
    for (const DeviceGrid& grid : grids)
        offsets.push_back(offsets.back() + 3 * bricks_in(ChunkedGrid::of(grid)));
    const u64 length = offsets.back() + 1;
    const auto counts = scratch<u32>(backend, length);
    const auto starts = scratch<u64>(backend, length);
    const auto boxes = scratch<BoxRows>(backend, length);
    const auto for_each_chunk = [&](auto visit) {
        launch_for_each(backend, grids.size(), [&](std::size_t index, const cuda::Queue& queue) {
            const ChunkedGrid& result = ChunkedGrid::of(grids[index]);
            u64 of_bricks = offsets[index];
            u64 of_boxes = of_bricks + bricks_in(result);
            for (const Chunk& chunk : result.chunks()) {
                visit(queue, index, result.header, chunk, of_bricks, of_boxes);
                of_bricks += chunk.keys.size();
                of_boxes += 2 * chunk.keys.size();
            }
        });
    };
    backend.clear(counts.get() + length - 1, sizeof(u32));
    for_each_chunk([&](const cuda::Queue& queue, std::size_t, const GridHeader& header,
                       const Chunk& chunk, u64 of_bricks, u64 of_boxes) {
        launch_on(queue, chunk.keys.size(),
                  count_rows(header, chunk, counts.get() + of_bricks, counts.get() + of_boxes));
    });
    backend.scan(counts.get(), starts.get(), static_cast<u32>(length));
    for_each_chunk([&](const cuda::Queue& queue, std::size_t index, const GridHeader& header,
                       const Chunk& chunk, u64 of_bricks, u64 of_boxes) {
        const BoxPieces pieces = pieces_of(header, chunk);
        const BrickList& bricks = pieces.bricks;
        const RowStarts own{starts.get() + of_bricks, starts.get() + of_boxes};
        launch_on(queue, 2 * bricks.count, FindBoxes{pieces, own, boxes.get() + of_boxes});
        const auto rows = rows_of(index, chunk);
        launch_on(queue, bricks.count * brick_voxels,
                  ListVoxels<std::remove_const_t<decltype(rows)>>{
                      bricks, chunk.packing(), pieces.runs, own, boxes.get() + of_boxes, rows});
    });
}

template <class RowsOf>
void copy_rows(std::span<const DeviceGrid> grids, void* out, Stream stream, RowsOf rows_of) {
    if (std::ranges::all_of(grids, std::logical_not{}, &DeviceGrid::voxel_count)) return;
    Backend& backend = backend_of(grids);
    as_if_on(stream, backend, [&] {
        check_output(backend, out);
        try {
            list_on_device(backend, grids, rows_of);
        } catch (const OutOfMemory&) {
            throw LimitError("the GPU's memory ran out; try a lower resolution");
        }
    });
}

void copy_indices(std::span<const DeviceGrid> grids, bool is_numbered, i32* out, Stream stream) {
    copy_rows(grids, out, stream, [&](std::size_t index, const Chunk&) {
        return IndexRows{is_numbered ? static_cast<i32>(index) : -1, out};
    });
}

}  // namespace

void copy_listed_bytes(std::span<const DeviceGrid> grids, std::string_view name, std::byte* out,
                       Stream stream) {
    const Field& field = field_named(name);
    with_word_of(field, [&]<class Word>(Word) {
        copy_rows(grids, out, stream, [&](std::size_t index, const Chunk& chunk) {
            return FieldRows<Word>{
                view_of<Word>(field, ChunkedGrid::of(grids[index]).header, chunk),
                reinterpret_cast<Word*>(out)};
        });
    });
}

void copy_coordinates(std::span<const DeviceGrid> grids, std::int32_t* out, Stream stream) {
    copy_indices(grids, true, out, stream);
}

void DeviceGrid::copy_coordinates(std::int32_t* out, Stream stream) const {
    copy_indices({this, 1}, false, out, stream);
}

void DeviceGrid::copy_listed_bytes(std::string_view name, std::byte* out, Stream stream) const {
    voxelize::copy_listed_bytes({this, 1}, name, out, stream);
}

}  // namespace voxelize
