// npz: a row for each set voxel, as npy files in a ZIP64 archive with no compression. Every size is
// known at the start, so all threads write their pieces in place.
#include <fmt/format.h>

#include <cstring>

#include "write/deflate.hpp"
#include "write/dense.hpp"
#include "write/json.hpp"
#include "write/npy.hpp"
#include "write/sparse.hpp"
#include "write/zip.hpp"

namespace voxelize::writing {
namespace {

using Coord = std::array<std::uint16_t, 3>;

/// Some bricks, or else some full boxes, and their rows.
struct Rows {
    std::span<const Brick> bricks;
    std::span<const FullBox> boxes;
    std::uint64_t first, count;
};

std::vector<Rows> cut_into_pieces(const Grid& grid) {
    constexpr std::uint64_t enough = 1 << 16;
    std::vector<Rows> pieces;
    std::uint64_t row = 0;
    const auto cut = [&]<class Item>(std::span<const Item> items, std::span<const Item> Rows::*list,
                                     auto rows_of) {
        for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
            Rows& piece = pieces.emplace_back(Rows{{}, {}, row, 0});
            while (end < items.size() && piece.count < enough) piece.count += rows_of(items[end++]);
            piece.*list = items.subspan(begin, end - begin);
            row += piece.count;
        }
    };
    const std::span<const Brick> bricks = grid.bricks();
    cut(bricks, &Rows::bricks, [&](const Brick& brick) -> std::uint64_t {
        return &brick == &bricks.back() ? bit_count(brick.set) : (&brick + 1)->first - brick.first;
    });
    if (!is_level_set(grid.kind()))
        cut(grid.full_boxes(), &Rows::boxes, [](const FullBox& full) { return full.box.volume(); });
    return pieces;
}

Bytes coords_of(const Rows& rows) {
    Bytes bytes(rows.count * sizeof(Coord), 0);
    char* next = bytes.data();
    const auto add = [&](const Index3& voxel) {
        const Coord coord{static_cast<std::uint16_t>(voxel[0]),
                          static_cast<std::uint16_t>(voxel[1]),
                          static_cast<std::uint16_t>(voxel[2])};
        std::memcpy(std::exchange(next, next + sizeof coord), &coord, sizeof coord);
    };
    for (const Brick& brick : rows.bricks)
        for_each_bit(brick.set, [&](unsigned bit) { add(voxel_of(brick.origin, bit)); });
    for (const FullBox& full : rows.boxes) {
        for_each_point(to_range(full.box), [&](Point voxel) { add(to_index3(voxel)); });
    }
    return bytes;
}

/// Those of bricks are where the grid has them, and those of boxes are made in `room`.
std::string_view elements_of(const Grid& grid, const Field& field, const Rows& rows, Bytes& room) {
    if (rows.boxes.empty())
        return as_text(grid.field_bytes(field.name)
                           .subspan(rows.first * field.bytes(), rows.count * field.bytes()));
    room.reserve(rows.count * field.bytes());
    for (const FullBox& full : rows.boxes) {
        const Element element = field.in_full_box(full.label);
        for (std::uint64_t left = full.box.volume(); left > 0; --left)
            room += as_text(std::span(element).first(field.bytes()));
    }
    return room;
}

void add_array(OutputFile& file, ZipDirectory& directory, const Grid& grid, const Field& field,
               std::span<const Rows> pieces, const Meter& meter) {
    const std::string name = fmt::format("{}.npy", field.name);
    const Bytes header = npy_header(field, std::to_string(grid.voxel_count()));
    const std::uint64_t size = header.size() + grid.voxel_count() * field.bytes();
    const std::uint64_t offset = file.size();
    const std::uint64_t start = offset + ZipDirectory::local_header({name}).size() + header.size();
    file.append_zeros(start - header.size() + size - offset);

    std::vector<std::uint32_t> crcs(pieces.size());
    std::uint32_t crc = crc_of(header);
    const auto write = [&](std::size_t i) {
        Bytes room = field.name == "coord" ? coords_of(pieces[i]) : Bytes();
        const std::string_view bytes =
            field.name == "coord" ? room : elements_of(grid, field, pieces[i], room);
        if (bytes.empty()) return;
        crcs[i] = crc_of(bytes);
        file.write_at(start + pieces[i].first * field.bytes(), bytes);
    };
    for_each_piece(pieces.size(), PieceSize::small, meter, write, [&](std::size_t i) {
        crc = crc32_combine(crc, crcs[i], static_cast<z_off_t>(pieces[i].count * field.bytes()));
    });
    const ZipEntry entry{name, size, crc};
    file.write_at(offset, ZipDirectory::local_header(entry) + header);
    directory.add(entry, offset);
}

/// x, y, and the first and the last z of a stretch of negative voxels.
using InsideRun = std::array<std::uint16_t, 4>;

/// Those of the layer of bricks that starts at `x`.
std::vector<InsideRun> inside_runs(const Grid& grid, std::int32_t x) {
    std::vector<InsideRun> runs;
    std::array<std::size_t, brick_columns> latest{};  // For each line of a brick, plus one.
    const auto add = [&](const Index3& from, std::int32_t length) {
        const auto last = static_cast<std::uint16_t>(from[2] + length - 1);
        std::size_t& own = latest[bit_of(from) / 8];
        InsideRun* const below = own != 0 ? &runs[own - 1] : nullptr;
        if (below != nullptr && Index3{(*below)[0], (*below)[1], (*below)[3] + 1} == from) {
            (*below)[3] = last;
            return;
        }
        runs.push_back({static_cast<std::uint16_t>(from[0]), static_cast<std::uint16_t>(from[1]),
                        static_cast<std::uint16_t>(from[2]), last});
        own = runs.size();
    };
    const auto add_item = [&]<class Item>(const Item& item) {
        if constexpr (std::is_same_v<Item, Brick>) {
            for (unsigned line = 0; line < brick_columns; ++line) {
                for (unsigned bits = item.inside[line / 8] >> line % 8 * 8 & 0xFF; bits != 0;) {
                    const int z = std::countr_zero(bits);
                    add(voxel_of(item.origin, 8 * line + z), std::countr_one(bits >> z));
                    bits &= bits + (1U << z);
                }
            }
        } else {
            const auto& [begin, end] = item.box;
            for_each_point({to_point(begin), {end[0] - 1, end[1] - 1, begin[2]}},
                           [&](Point voxel) { add(to_index3(voxel), item.box.end[2] - voxel.z); });
        }
    };
    for_each_in_order(in_layer(grid.bricks(), x), in_layer(grid.full_boxes(), x), add_item);
    return runs;
}

Bytes inside_array(const Grid& grid) {
    Bytes npy(npy_header_bytes, 0);
    make_in_order(
        divide_up(grid.dims()[0], 8), PieceSize::small, {},
        [&](std::size_t layer) { return inside_runs(grid, static_cast<std::int32_t>(8 * layer)); },
        [&](const std::vector<InsideRun>& runs) { npy += as_text(std::span(runs)); });
    const std::size_t rows = (npy.size() - npy_header_bytes) / sizeof(InsideRun);
    return npy.replace(0, npy_header_bytes, npy_header(scalar::uint16, fmt::format("{}, 4", rows)));
}

void write_samples(WriteTask& task) {
    const auto& [surface, edges, near, uniform] = *task.samples;
    std::uint64_t bytes =
        sizeof(float) * (surface.size() + edges.size() + near.size() + uniform.size());
    task.require_space(bytes);
    task.files.add(task.output, [&](OutputFile& file) {
        ZipDirectory directory;
        const auto add = [&](std::string_view name, std::span<const float> numbers,
                             std::size_t columns) {
            if (numbers.empty()) return;
            const std::string shape = fmt::format("{}, {}", numbers.size() / columns, columns);
            directory.add_whole(file, name,
                                npy_header(scalar::float32, shape).append(as_text(numbers)));
        };
        add("surface.npy", surface, 6);
        add("edges.npy", edges, 6);
        add("near.npy", near, 4);
        add("uniform.npy", uniform, 4);
        file.append(directory.finish(file.size()));
        bytes = file.size();
    });
    add_sidecar(task, "samples", scalar::float32.numpy, bytes);
}

}  // namespace

void write_npz(WriteTask& task) {
    if (task.samples != nullptr) return write_samples(task);
    const Grid& grid = task.grid;
    std::vector<Field> arrays = fields_in(grid.kind(), grid.channels());
    arrays.insert(arrays.begin(),
                  {FieldId::values, "coord", nullptr, scalar::uint16, 3, 0, FilledBy::recipe});
    task.require_space(grid.voxel_count() *
                       (sizeof(Coord) + bytes_per_voxel(grid.kind(), grid.channels())));
    const std::vector<Rows> pieces = cut_into_pieces(grid);
    std::uint64_t bytes = 0;
    task.files.add(task.output, [&](OutputFile& file) {
        ZipDirectory directory;
        for (std::size_t i = 0; i < arrays.size(); ++i)
            add_array(file, directory, grid, arrays[i], pieces, task.meter.part(i, arrays.size()));
        if (is_level_set(grid.kind())) directory.add_whole(file, "inside.npy", inside_array(grid));
        if (is_distance(grid.kind())) {
            directory.add_whole(file, "background.npy",
                                npy_header(scalar::float32, "") + packed(grid.background()));
        }
        file.append(directory.finish(file.size()));
        bytes = file.size();
    });
    add_sidecar(task, "sparse", dense_arrays(grid.kind(), {}).front().scalar.numpy, bytes);
}

}  // namespace voxelize::writing
