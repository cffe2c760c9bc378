// The separating-axis test of `surface` and `conservative`, for up to 8x8x8 voxels at once.
//
// Akenine-Moller, "Fast 3D Triangle-Box Overlap Testing", 2001.
// Schwarz and Seidel, "Fast Parallel Surface and Solid Voxelization on GPUs", 2010.
//
// Nine of the thirteen axes ignore one coordinate, so their tests are three 2D masks; the
// triangle's normal is tested only where those agree (Schwarz and Seidel 2010). Voxels are 256
// units apart, so each test is divided by 256 beforehand, and a step is one addition.
#pragma once

#include <type_traits>

#include "geometry/brick.hpp"

namespace voxelize {

/// The voxels whose open box, grown by `margin`, meets the box.
VX_HOST_DEVICE Range voxels_meeting(const Range& box, i32 margin) {
    return {(box.low - margin) >> 8, (box.high + (margin - 1)) >> 8};
}

/// Moves a triangle that lies in a lattice plane one unit into the layer that it belongs to.
VX_HOST_DEVICE Triangle off_the_lattice(const Triangle& triangle, const Range& mesh) {
    const Range box = triangle.bounds();
    const auto in_plane = [&](i32 axis) {
        return box.low[axis] == box.high[axis] && box.low[axis] % voxel_units == 0;
    };
    if (!in_plane(0) && !in_plane(1) && !in_plane(2)) return triangle;
    const Vector<i64> normal = triangle.normal();
    const auto step = [&](i32 axis) {
        if (!in_plane(axis) || normal[axis] == 0) return 0;
        return goes_above(box.low[axis], normal[axis] > 0, mesh.low[axis], mesh.high[axis]) ? 1
                                                                                            : -1;
    };
    const Point shift{step(0), step(1), step(2)};
    return {triangle.a + shift, triangle.b + shift, triangle.c + shift};
}

/// The triangle's outline on the axes `Row` and `Bit`.
template <class Widths, i32 Row, i32 Bit>
class Outline {
    using Coordinate = typename Widths::Coordinate;
    using Area = typename Widths::Area;

public:
    VX_HOST_DEVICE Outline(const LocalTriangle<Widths>& t, i32 margin) {
        const Area turn = t.normal[3 - Row - Bit];
        const bool clockwise = (Row + 1) % 3 == Bit ? turn < 0 : turn > 0;
        edges_[0] = edge(t.a, t.b, clockwise, margin);
        edges_[1] = edge(t.b, t.c, clockwise, margin);
        edges_[2] = edge(t.c, t.a, clockwise, margin);
    }

    /// Bit j is set if no edge separates the square (row, j), for j below `Width`.
    template <i32 Width>
    [[nodiscard]] VX_HOST_DEVICE u32 squares(i32 row) const {
        Coordinate at[3];
        VX_UNROLL
        for (i32 e = 0; e < 3; ++e) at[e] = edges_[e].start + edges_[e].per_row * row;
        u32 separated = 0;
        VX_UNROLL
        for (i32 j = Width - 1; j >= 0; --j) {
            const Coordinate signs = (at[0] + edges_[0].per_bit * j) |
                                     (at[1] + edges_[1].per_bit * j) |
                                     (at[2] + edges_[2].per_bit * j);
            separated = separated << 1 | (signs < 0 ? 1 : 0);
        }
        return ~separated;
    }

private:
    /// Not negative where a square reaches the edge's inner side.
    struct Edge {
        Coordinate per_row, per_bit, start;
    };

    VX_HOST_DEVICE static Edge edge(Vector<Coordinate> from, Vector<Coordinate> to, bool clockwise,
                                    i32 margin) {
        const Vector<Coordinate> along = clockwise ? from - to : to - from;
        const Coordinate per_row = -along[Bit];
        const Coordinate per_bit = along[Row];
        const Area slope = Area{magnitude(per_row)} + magnitude(per_bit);
        const Area reach = Area{per_row} * (half_voxel - from[Row]) +
                           Area{per_bit} * (half_voxel - from[Bit]) + slope * (half_voxel + margin);
        // Touching separates, but an axis of zero does not.
        Area start = (reach - (slope != 0 ? 1 : 0)) >> 8;
        if constexpr (sizeof(Area) > sizeof(Coordinate))
            start = clamped<Area>(start, -(1 << 30), 1 << 30);
        return {per_row, per_bit, static_cast<Coordinate>(start)};
    }

    Edge edges_[3];
};

/// The voxels that the triangle's plane passes through: `normal . voxel - first` is below `count`.
/// Unsigned arithmetic wraps, so one comparison tests both sides.
template <class Unsigned>
struct Slab {
    Vector<Unsigned> normal;
    Unsigned first, count;

    template <i32 Width>
    [[nodiscard]] VX_HOST_DEVICE u32 column(i32 x, i32 y) const {
        Unsigned at =
            normal.x * static_cast<Unsigned>(x) + normal.y * static_cast<Unsigned>(y) - first;
        u32 bits = 0;
        VX_UNROLL
        for (i32 z = 0; z < Width; ++z) {
            if (at < count) bits |= 1U << z;
            at += normal.z;
        }
        return bits;
    }
};

template <i32 Width, class Widths, class Unsigned, class Emit>
VX_HOST_DEVICE void overlap_layers(const LocalTriangle<Widths>& t, const Slab<Unsigned>& slab,
                                   Point size, i32 margin, Emit& emit) {
    const Outline<Widths, 1, 2> yz(t, margin);
    const u32 all_z = (1U << size.z) - 1;
    u64 yz_squares = 0;
    VX_NO_UNROLL
    for (i32 y = 0; y < size.y; ++y)
        yz_squares |= u64{yz.template squares<Width>(y) & all_z} << 8 * y;

    const Outline<Widths, 0, 1> xy(t, margin);
    const Outline<Widths, 0, 2> xz(t, margin);
    for (i32 x = 0; x < size.x; ++x) {
        const u64 candidates = yz_squares & (xz.template squares<Width>(x) & all_z) * every_column;
        u64 in_slab = 0;
        for (u32 ys = xy.template squares<Width>(x) & ((1U << size.y) - 1); ys != 0; ys &= ys - 1) {
            const i32 y = lowest_bit(ys);
            in_slab |= u64{slab.template column<Width>(x, y)} << 8 * y;
        }
        if ((candidates & in_slab) != 0) emit(x, candidates & in_slab);
    }
}

/// Calls `emit(x, word)` for each layer of `patch` in which the triangle meets a voxel, counting
/// from `patch.low`. The patch lies within `voxels_meeting`, and is at most `Width` in y and z.
template <class Widths, i32 Width, class Emit>
VX_HOST_DEVICE void overlap_patch(const Triangle& triangle, const Range& patch, i32 margin,
                                  Emit emit) {
    using Volume = typename Widths::Volume;
    const LocalTriangle<Widths> t(triangle, patch.low * voxel_units);
    const Vector<Volume> normal = t.normal.template as<Volume>();
    const Volume slope = sum(magnitudes(t.normal).template as<Volume>());
    const Volume to_plane = dot(normal, (t.a - half_voxel).template as<Volume>());
    const Volume reach = greatest<Volume>(slope * (half_voxel + margin), 1);
    const Volume first = ((to_plane - reach) >> 8) + 1;
    const Volume last = (to_plane + reach - 1) >> 8;
    if (first > 7 * slope || last < -7 * slope) return;

    const auto run = [&](auto zero) {
        using Unsigned = decltype(zero);
        const Slab<Unsigned> slab{normal.template as<Unsigned>(), static_cast<Unsigned>(first),
                                  static_cast<Unsigned>(last - first + 1)};
        overlap_layers<Width>(t, slab, patch.size(), margin, emit);
    };
    // The slab's values now span less than 18 times the slope.
    if constexpr (std::is_same_v<Widths, HugeWidths>) {
        run(u128{});
    } else if (std::is_same_v<Widths, SmallWidths> || holds_for_warp(slope < (i64{1} << 32) / 18)) {
        run(u32{});
    } else {
        run(u64{});
    }
}

}  // namespace voxelize
