// Copies of results into the caller's device arrays of one row for each set voxel.
#include "grid/listed.hpp"

#include <algorithm>
#include <cstring>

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

const u16* set_runs(const GridData& header, const Chunk& chunk) {
    return is_level_set(header.mode) ? nullptr : chunk.runs.data();
}

CountRows count_rows(const GridData& header, const Chunk& chunk, u32* in_bricks, u32* in_boxes) {
    CountRows step{chunk.bricks(to_point(header.placement.dims)),
                   chunk.packing(),
                   row_of(header.mode).has_volume && !is_level_set(header.mode),
                   chunk.runs.data(),
                   {},
                   in_bricks,
                   in_boxes};
    for (const Field& field : fields) {
        PlainField& plain = step.fields[static_cast<std::size_t>(field.id)];
        plain = {chunk.field<u8>(field.id), static_cast<u32>(field.bytes()), {}};
        std::memcpy(plain.element, field.in_full_box(1).data(), sizeof plain.element);
    }
    return step;
}

/// `rows_of(index, chunk)` gives what writes that chunk's rows. One scan places them all: it runs
/// over each grid's bricks, and then over them again for its boxes.
template <class RowsOf>
void list_on_device(Backend& backend, std::span<const DeviceGrid> grids, RowsOf rows_of) {
    std::vector<u64> offsets{0};
    for (const DeviceGrid& grid : grids)
        offsets.push_back(offsets.back() + 2 * bricks_in(ChunkedGrid::of(grid)));
    const u64 length = offsets.back() + 1;
    const auto counts = scratch<u32>(backend, length);
    const auto starts = scratch<u64>(backend, length);
    const auto boxes = scratch<BoxRows>(backend, length);
    const auto for_each_chunk = [&](auto visit) {
        launch_for_each(backend, grids.size(), [&](std::size_t index, const cuda::Queue& queue) {
            const ChunkedGrid& result = ChunkedGrid::of(grids[index]);
            u64 first = offsets[index];
            for (const Chunk& chunk : result.chunks()) {
                visit(queue, index, result.header, chunk, first,
                      first + (offsets[index + 1] - offsets[index]) / 2);
                first += chunk.keys.size();
            }
        });
    };
    backend.clear(counts.get() + length - 1, sizeof(u32));
    for_each_chunk([&](const cuda::Queue& queue, std::size_t, const GridData& header,
                       const Chunk& chunk, u64 of_bricks, u64 of_boxes) {
        launch_on(queue, chunk.keys.size(),
                  count_rows(header, chunk, counts.get() + of_bricks, counts.get() + of_boxes));
    });
    backend.scan(counts.get(), starts.get(), static_cast<u32>(length));
    for_each_chunk([&](const cuda::Queue& queue, std::size_t index, const GridData& header,
                       const Chunk& chunk, u64 of_bricks, u64 of_boxes) {
        const BrickList bricks = chunk.bricks(to_point(header.placement.dims));
        const RowStarts own{starts.get() + of_bricks, starts.get() + of_boxes};
        const u16* const runs = set_runs(header, chunk);
        launch_on(queue, bricks.count, FindBoxes{bricks, runs, own, boxes.get() + of_boxes});
        const auto rows = rows_of(index, chunk);
        launch_on(queue, bricks.count * brick_voxels,
                  ListVoxels<std::remove_const_t<decltype(rows)>>{
                      bricks, chunk.packing(), runs, own, boxes.get() + of_boxes, rows});
    });
}

/// Labels that the host paints also decide where its boxes end, and so the order of all rows.
bool is_listed_on_host(std::span<const DeviceGrid> grids, const Field& field) {
    return std::ranges::any_of(grids, [&](const DeviceGrid& grid) {
        const ChunkedGrid& result = ChunkedGrid::of(grid);
        return result.header.paint || is_finished_on_host(result, field);
    });
}

/// `on_host(grids, bytes)` or `on_device(backend)` writes rows of `row_bytes` each.
template <class OnHost, class OnDevice>
void copy_rows(std::span<const DeviceGrid> grids, const Field& field, u64 row_bytes, void* out,
               Stream stream, OnHost on_host, OnDevice on_device) {
    u64 rows = 0;
    for (const DeviceGrid& grid : grids) rows += grid.voxel_count();
    if (rows == 0) return;
    Backend& backend = backend_of(grids);
    as_if_on(stream, backend, [&] {
        check_output(backend, out);
        if (!is_listed_on_host(grids, field)) {
            try {
                return on_device(backend);
            } catch (const OutOfMemory&) {
                throw LimitError("the GPU's memory ran out; try a lower resolution");
            }
        }
        std::vector<Grid> finished;
        for (const DeviceGrid& grid : grids) finished.push_back(grid.download());
        std::vector<std::byte> bytes(rows * row_bytes);
        on_host(finished, std::span(bytes));
        backend.copy(out, bytes.data(), bytes.size());
    });
}

void copy_indices(std::span<const DeviceGrid> grids, bool is_numbered, i32* out, Stream stream) {
    copy_rows(
        grids, occupancy_field, (is_numbered ? 4 : 3) * sizeof(i32), out, stream,
        [&](std::span<const Grid> finished, std::span<std::byte> bytes) {
            list_indices(finished, is_numbered, reinterpret_cast<i32*>(bytes.data()));
        },
        [&](Backend& backend) {
            list_on_device(backend, grids, [&](std::size_t index, const Chunk&) {
                return IndexRows{is_numbered ? static_cast<i32>(index) : -1, out};
            });
        });
}

}  // namespace

void copy_listed_bytes(std::span<const DeviceGrid> grids, std::string_view name, std::byte* out,
                       Stream stream) {
    const Field& field = field_named(name);
    copy_rows(
        grids, field, field.bytes(), out, stream,
        [&](std::span<const Grid> finished, std::span<std::byte> bytes) {
            list_field(finished, field, bytes.data());
        },
        [&](Backend& backend) {
            with_word_of(field, [&]<class Word>(Word) {
                list_on_device(backend, grids, [&](std::size_t index, const Chunk& chunk) {
                    return FieldRows<Word>{
                        view_of<Word>(field, ChunkedGrid::of(grids[index]).header, chunk),
                        reinterpret_cast<Word*>(out)};
                });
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
