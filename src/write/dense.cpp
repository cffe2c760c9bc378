#include "write/dense.hpp"

#include <algorithm>
#include <cfloat>
#include <cstring>

#include "grid/mode_table.hpp"

namespace voxelize::writing {
namespace {

constexpr std::uint64_t smallest_piece = 1 << 18;
constexpr std::uint64_t largest_piece = 1 << 22;

bool is_zero(std::string_view bytes) {
    return bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0;
}

/// Leaves long stretches of zeros as the holes that they already are.
void write_nonzero(OutputFile& file, std::uint64_t offset, std::string_view bytes) {
    constexpr std::size_t block = 1 << 16;
    for (std::size_t begin = 0; begin < bytes.size();) {
        std::size_t end = begin;
        while (end < bytes.size() && !is_zero(bytes.substr(end, block))) end += block;
        file.write_at(offset + begin, bytes.substr(begin, end - begin));
        begin = end + block;
    }
}

}  // namespace

std::vector<DenseArray> dense_arrays(GridKind kind, Channels channels) {
    const Field& main = has_values(kind) ? field_of(FieldId::values) : occupancy_field;
    std::vector<DenseArray> arrays{{main, main.name}};
    arrays[0].name = row_of(kind).array_name;
    for (const Field& field : fields_in(channels)) arrays.push_back({field, field.name});
    return arrays;
}

DensePieces::DensePieces(const Grid& grid, const DenseArray& array, Order order, double unit)
    : grid_(grid),
      array_(array),
      order_(order),
      unit_(array.field_name == field_of(FieldId::values).name && is_distance(grid.kind()) ? unit
                                                                                           : 1),
      slow_axis_(order == Order::x_fastest ? 2 : 0) {
    const Index3& dims = grid.dims();
    const auto slice_rows = static_cast<std::uint64_t>(dims[1]);
    row_bytes_ = array.bytes() * dims[2 - slow_axis_];
    rows_ = slice_rows * dims[slow_axis_];

    // A layer of bricks is the cheapest to fill, since each brick is then visited once.
    const std::uint64_t layer_bytes = 8 * slice_rows * row_bytes_;
    piece_rows_ = 8 * slice_rows * divide_up(smallest_piece, layer_bytes);
    while (piece_rows_ > 1 && piece_bytes() > largest_piece) piece_rows_ /= 2;
    piece_rows_ = std::min(piece_rows_, rows_);

    used_rows_.assign(divide_up(dims[slow_axis_], 8), {dims[1], 0});
    const auto mark = [&](std::int32_t slice, std::int32_t y) {
        auto& [begin, end] = used_rows_[slice / 8];
        begin = std::min(begin, y);
        end = std::max(end, y + 8);
    };
    for (const Brick& brick : grid.bricks()) mark(brick.origin[slow_axis_], brick.origin[1]);
    for (const FullBox& full : grid.full_boxes()) {
        for (auto at = full.box.begin[slow_axis_]; at < full.box.end[slow_axis_]; at += 8) {
            mark(at, full.box.begin[1]);
        }
    }
}

std::vector<Box> DensePieces::boxes_of(std::size_t piece) const {
    const auto slice_rows = static_cast<std::uint64_t>(grid_.dims()[1]);
    const std::uint64_t end = std::min(rows_, (piece + 1) * piece_rows_);
    std::vector<Box> boxes;
    for (std::uint64_t row = piece * piece_rows_; row < end;) {
        const std::uint64_t y = row % slice_rows;
        const std::uint64_t rows = std::min(slice_rows - y, end - row);
        const std::uint64_t slices = rows == slice_rows ? (end - row) / slice_rows : 1;
        Box& box = boxes.emplace_back(grid_.box());
        box.begin[1] = static_cast<std::int32_t>(y);
        box.end[1] = static_cast<std::int32_t>(y + rows);
        box.begin[slow_axis_] = static_cast<std::int32_t>(row / slice_rows);
        box.end[slow_axis_] = static_cast<std::int32_t>(row / slice_rows + slices);
        row += rows * slices;
    }
    return boxes;
}

bool DensePieces::is_blank(std::size_t piece) const {
    if ((piece + 1) * piece_rows_ > rows_) return false;
    for (const Box& box : boxes_of(piece)) {
        for (auto layer = box.begin[slow_axis_] / 8; layer * 8 < box.end[slow_axis_]; ++layer) {
            const auto [begin, end] = used_rows_[layer];
            if (begin < box.end[1] && box.begin[1] < end) return false;
        }
    }
    return true;
}

bool DensePieces::background_is_zero() const {
    return array_.field_name != field_of(FieldId::values).name || grid_.background() == 0;
}

Bytes DensePieces::read(std::size_t piece) const {
    Bytes bytes(std::min(piece_bytes(), total_bytes() - piece * piece_bytes()), 0);
    char* next = bytes.data();
    for (const Box& box : boxes_of(piece)) {
        const std::span part(next, box.volume() * array_.bytes());
        grid_.copy_field_bytes(array_.field_name, box, std::as_writable_bytes(part), order_);
        next += part.size();
    }
    for (std::size_t at = 0; unit_ != 1 && at < bytes.size(); at += sizeof(float)) {
        float distance = 0;
        std::memcpy(&distance, &bytes[at], sizeof distance);
        // The least negative number stays negative.
        const auto length = static_cast<float>(distance * unit_);
        distance = distance < 0 ? std::min(length, -FLT_MIN) : length;
        std::memcpy(&bytes[at], &distance, sizeof distance);
    }
    return bytes;
}

void append_plain(OutputFile& file, const DensePieces& pieces, const Meter& meter) {
    const std::uint64_t start = file.size();
    file.append_zeros(pieces.total_bytes());
    for_each_piece(pieces.count(), PieceSize::large, meter, [&](std::size_t piece) {
        if (pieces.background_is_zero() && pieces.is_blank(piece)) return;
        write_nonzero(file, start + piece * pieces.piece_bytes(), pieces.read(piece));
    });
}

}  // namespace voxelize::writing
