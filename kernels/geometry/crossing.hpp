// Where lines along z cross a triangle: the ground of `thin` and of the winding number.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

/// The 8x8 lines along z that start at `origin` and are a voxel apart.
template <class Widths>
class Lines {
    using Coordinate = typename Widths::Coordinate;
    using Area = typename Widths::Area;

public:
    using Volume = typename Widths::Volume;

    /// Both have been turned so that `axis` comes last.
    VX_HOST_DEVICE Lines(const Triangle& triangle, Point origin, i32 axis = 2)
        : t_(triangle, origin), axis_(axis) {
        const Range box = triangle.bounds();
        near_ = Range{(box.low - origin + (voxel_units - 1)) >> 8, (box.high - origin) >> 8} &
                Range{{0, 0, 0}, {7, 7, 0}};
    }

    [[nodiscard]] VX_HOST_DEVICE bool faces_up() const { return t_.normal.z > 0; }

    /// The normal, turned to point up.
    [[nodiscard]] VX_HOST_DEVICE Vector<Area> up() const {
        return t_.normal * (faces_up() ? 1 : -1);
    }

    /// `nudge_raises` for a gradient along these axes.
    [[nodiscard]] VX_HOST_DEVICE bool is_raised(Vector<Area> gradient) const {
        return nudge_raises(from_last_axis(gradient, axis_));
    }

    /// One voxel in the measure of the heights below.
    [[nodiscard]] VX_HOST_DEVICE Volume voxel_height() const {
        return Volume{up().z} * voxel_units;
    }

    /// Calls `visit(x, y, height)` for each line that crosses the triangle. A line through an edge
    /// always crosses if `edges_count`, and otherwise if it does once nudged.
    template <class Visit>
    VX_HOST_DEVICE void for_each_crossing(bool edges_count, Visit visit) const {
        if (t_.normal.z == 0 || near_.low.x > near_.high.x || near_.low.y > near_.high.y) return;
        const Edge ab = edge(t_.a, t_.b, edges_count);
        const Edge bc = edge(t_.b, t_.c, edges_count);
        const Edge ca = edge(t_.c, t_.a, edges_count);
        // They are found first, so that a warp's threads then visit theirs together.
        u64 crossing = 0;
        VX_NO_UNROLL
        for (i32 x = near_.low.x; x <= near_.high.x; ++x) {
            u32 row = 0;
            VX_NO_UNROLL
            for (i32 y = near_.low.y; y <= near_.high.y; ++y)
                row |= ((ab.at(x, y) | bc.at(x, y) | ca.at(x, y)) >= 0 ? 1U : 0U) << y;
            crossing |= u64{row} << 8 * x;
        }
        if (crossing == 0) return;
        const Vector<Volume> normal = up().template as<Volume>();
        const Volume at_origin = dot(normal, t_.a.template as<Volume>());
        for (; crossing != 0; crossing &= crossing - 1) {
            const i32 x = lowest_bit(crossing) >> 3;
            const i32 y = lowest_bit(crossing) & 7;
            visit(x, y, at_origin - (normal.x * x + normal.y * y) * voxel_units);
        }
    }

    /// The whole voxels in a height from 0 up to 8 of them, by bisection: a division is slower.
    [[nodiscard]] VX_HOST_DEVICE i32 whole_voxels(Volume height) const {
        i32 voxels = 0;
        VX_UNROLL
        for (i32 step = 4; step > 0; step /= 2) {
            if (height >= voxel_height() * (voxels + step)) voxels += step;
        }
        return voxels;
    }

private:
    /// Not negative on the edge's inner side.
    struct Edge {
        Area per_x, per_y, start;
        [[nodiscard]] VX_HOST_DEVICE Area at(i32 x, i32 y) const {
            return start + per_x * x + per_y * y;
        }
    };

    [[nodiscard]] VX_HOST_DEVICE Edge edge(Vector<Coordinate> from, Vector<Coordinate> to,
                                           bool edges_count) const {
        const Vector<Coordinate> along = faces_up() ? to - from : from - to;
        const Vector<Area> inward{-along.y, along.x, 0};
        const Area tie = edges_count || is_raised(inward) ? 0 : 1;
        return {inward.x, inward.y, (-inward.x * from.x - inward.y * from.y - tie) >> 8};
    }

    LocalTriangle<Widths> t_;
    i32 axis_;
    Range near_{};
};

/// Whether one line along z crosses the triangle once it is nudged. Both have been turned so that
/// `axis` comes last.
VX_HOST_DEVICE bool is_on_line(const Triangle& triangle, Point point, i32 axis = 2) {
    const Vector<i64> a = difference<i64>(triangle.a, point);
    const Vector<i64> b = difference<i64>(triangle.b, point);
    const Vector<i64> c = difference<i64>(triangle.c, point);
    const auto is_left = [&](Vector<i64> from, Vector<i64> to) {
        const i64 area = from.x * to.y - from.y * to.x;
        const Vector<i64> inward{from.y - to.y, to.x - from.x, 0};
        return area != 0 ? area > 0 : nudge_raises(from_last_axis(inward, axis));
    };
    const bool first = is_left(a, b);
    return is_left(b, c) == first && is_left(c, a) == first && triangle.normal().z != 0;
}

/// Of the lines along `axis` through a box: the bricks of the centres next above it, tie or not,
/// and of those up to `below` voxels lower.
VX_HOST_DEVICE Range bricks_with_lines(const Range& box, i32 axis, i32 below) {
    const Point up = from_last_axis(Point{0, 0, 1}, axis);
    const Range voxels{((box.low + (half_voxel - 1)) >> 8) - up * below,
                       ((box.high - half_voxel) >> 8) + up};
    return voxels.empty() ? Range{{1, 1, 1}, {0, 0, 0}} : Range{voxels.low >> 3, voxels.high >> 3};
}

/// Calls `visit(column, z, step)` where the winding number changes by `step` on the way up to the
/// centre of voxel z of the brick. With `from_below`, changes anywhere below the brick count as at
/// its first voxel. Triangle and brick have been turned so that `axis` comes last.
template <class Widths, class Visit>
VX_HOST_DEVICE void winding_steps(const Triangle& triangle, Point brick, i32 axis, bool from_below,
                                  Visit visit) {
    using Volume = typename Widths::Volume;
    const Lines<Widths> lines(triangle, brick * brick_units + half_voxel, axis);
    // A centre on the triangle is above it if the nudge lifts it off.
    const Volume lift = lines.voxel_height() - (lines.is_raised(lines.up()) ? 1 : 0);
    lines.for_each_crossing(false, [&](i32 x, i32 y, Volume height) {
        const Volume above_previous = height + lift;
        if (above_previous >= 8 * lines.voxel_height() || (above_previous < 0 && !from_below))
            return;
        visit(8 * x + y, lines.whole_voxels(above_previous), lines.faces_up() ? -1 : 1);
    });
}

/// Sets the `thin` voxels of the triangle in the brick's `words`. `mesh` is the snapped bounds.
template <class Widths>
VX_HOST_DEVICE void thin_voxels(const Triangle& triangle, Point brick, const Range& mesh,
                                u64* words) {
    using Volume = typename Widths::Volume;
    for (i32 axis = 0; axis < 3; ++axis) {
        const Point origin =
            with_last_axis(brick * brick_units, axis) + Point{half_voxel, half_voxel, 0};
        const Lines<Widths> lines(triangle.turned(axis), origin);
        const Volume voxel = lines.voxel_height();
        lines.for_each_crossing(true, [&](i32 u, i32 v, Volume height) {
            if (height < 0 || height > 8 * voxel) return;
            i32 w = height == 8 * voxel ? 8 : lines.whole_voxels(height);
            const i32 plane = origin.z + w * voxel_units;
            if (height == w * voxel &&
                !goes_above(plane, lines.faces_up(), mesh.low[axis], mesh.high[axis]))
                --w;
            if (w < 0 || w > 7) return;
            const u32 bit = bit_in_brick(from_last_axis(Point{u, v, w}, axis));
            words[bit / 64] |= u64{1} << bit % 64;
        });
    }
}

}  // namespace voxelize
