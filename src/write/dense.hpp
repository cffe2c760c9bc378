// A sparse grid as dense arrays, a piece at a time.
#pragma once

#include <mutex>
#include <voxelize/grid.hpp>

#include "grid/fields.hpp"
#include "write/pieces.hpp"

namespace voxelize::writing {

/// A field under the name that files give it. The main array of a mode with no values is occupancy.
struct DenseArray : Field {
    std::string_view field_name;  ///< As `Grid::copy_field_bytes` takes it.

    [[nodiscard]] std::string_view channel() const { return flag == nullptr ? "" : name; }
};

/// The main values, then the channels.
std::vector<DenseArray> dense_arrays(GridKind kind, Channels channels);

/// An array cut into pieces of whole rows. All but the last have the same size.
class DensePieces {
public:
    /// `unit` multiplies distances.
    DensePieces(const Grid& grid, const DenseArray& array, Order order, double unit = 1);

    [[nodiscard]] std::size_t count() const { return divide_up(rows_, piece_rows_); }
    [[nodiscard]] std::uint64_t piece_bytes() const { return piece_rows_ * row_bytes_; }
    [[nodiscard]] std::uint64_t total_bytes() const { return rows_ * row_bytes_; }

    /// Whether the piece is of full size and is known to hold the background alone.
    [[nodiscard]] bool is_blank(std::size_t piece) const;
    [[nodiscard]] bool background_is_zero() const;

    [[nodiscard]] Bytes read(std::size_t piece) const;

private:
    /// The piece as the end of one slice, whole slices and the start of another.
    [[nodiscard]] std::vector<Box> boxes_of(std::size_t piece) const;

    const Grid& grid_;
    DenseArray array_;
    Order order_;
    double unit_;
    std::size_t slow_axis_;
    std::uint64_t row_bytes_;
    std::uint64_t rows_;
    std::uint64_t piece_rows_;
    /// For each layer of bricks along the slow axis, the range of y in which it has anything.
    std::vector<std::array<std::int32_t, 2>> used_rows_;
};

/// Appends the array as it is, with long stretches of zeros as holes.
void append_plain(OutputFile& file, const DensePieces& pieces, const Meter& meter);

/// Takes what `compress` makes of each piece, in order. Blank pieces are compressed only once.
template <class Compress, class Take>
void compress_in_order(const DensePieces& pieces, const Meter& meter, Compress compress,
                       Take take) {
    std::once_flag has_blank;
    std::invoke_result_t<Compress, Bytes> blank;
    const auto make = [&](std::size_t piece) {
        if (!pieces.is_blank(piece)) return compress(pieces.read(piece));
        std::call_once(has_blank, [&] { blank = compress(pieces.read(piece)); });
        return blank;
    };
    make_in_order(pieces.count(), PieceSize::large, meter, make, take);
}

}  // namespace voxelize::writing
