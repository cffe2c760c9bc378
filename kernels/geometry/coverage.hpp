// The volume that a triangle adds to the voxels above it, for `fraction`.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

/// A whole voxel in fixed point, in which the order of a sum does not matter.
inline constexpr i64 whole_coverage = i64{1} << 40;

/// The part of a triangle over one column of voxels, in voxels.
class ColumnPiece {
public:
    /// `origin` is the column's corner, at any height.
    VX_HOST_DEVICE ColumnPiece(const Triangle& triangle, Point origin) {
        const auto local = [&](Point p) {
            return (p.as<double>() - origin.as<double>()) / voxel_units;
        };
        corners_[0] = local(triangle.a);
        corners_[1] = local(triangle.b);
        corners_[2] = local(triangle.c);
        keep_where([](Real3 p) { return p.x; });
        keep_where([](Real3 p) { return 1 - p.x; });
        keep_where([](Real3 p) { return p.y; });
        keep_where([](Real3 p) { return 1 - p.y; });
    }

    [[nodiscard]] VX_HOST_DEVICE bool empty() const { return count_ < 3; }

    /// What it adds to the mean winding number of the voxel whose floor is at `floor`.
    [[nodiscard]] VX_HOST_DEVICE i64 coverage(double floor) const {
        double total = 0;
        for (i32 i = 2; i < count_; ++i) {
            const Real3 a = corners_[0];
            const Real3 b = corners_[i - 1];
            const Real3 c = corners_[i];
            const double low = least(a.z, least(b.z, c.z));
            const double high = greatest(a.z, greatest(b.z, c.z));
            if (floor + 1 <= low) continue;
            const Real3 heights{low, clamped(c.z, least(a.z, b.z), greatest(a.z, b.z)), high};
            const double covered =
                floor >= high ? 1 : mean_depth(heights, floor + 1) - mean_depth(heights, floor);
            total -= covered * cross(b - a, c - a).z / 2;
        }
        return static_cast<i64>(rint(total * whole_coverage));
    }

private:
    /// The mean of max(level - z, 0) over a triangle whose corners have these rising heights.
    VX_HOST_DEVICE static double mean_depth(Real3 heights, double level) {
        const auto [low, middle, high] = heights;
        if (level <= low) return 0;
        const auto cube = [](double x) { return x * x * x; };
        if (level <= middle) return cube(level - low) / (3 * (middle - low) * (high - low));
        const double below_mean = level - sum(heights) / 3;
        if (level >= high) return below_mean;
        return below_mean + cube(high - level) / (3 * (high - low) * (high - middle));
    }

    /// Clips to where the linear function is not negative (Sutherland and Hodgman).
    template <class Function>
    VX_HOST_DEVICE void keep_where(Function function) {
        Real3 kept[max_corners];
        i32 count = 0;
        for (i32 i = 0; i < count_; ++i) {
            const Real3 from = corners_[i];
            const Real3 to = corners_[i + 1 == count_ ? 0 : i + 1];
            const double here = function(from);
            const double there = function(to);
            if (here >= 0 && count < max_corners) kept[count++] = from;
            if (here * there < 0 && count < max_corners)
                kept[count++] = from + (to - from) * (here / (here - there));
        }
        count_ = count;
        for (i32 i = 0; i < count; ++i) corners_[i] = kept[i];
    }

    static constexpr i32 max_corners = 10;  ///< Seven, and some to spare for rounding.
    Real3 corners_[max_corners];
    i32 count_ = 3;
};

/// Calls `visit(column, z, step)` where the mean winding number changes on the way up to voxel z
/// of the brick. With `from_below`, changes anywhere below it count as at its first voxel.
template <class Visit>
VX_HOST_DEVICE void coverage_steps(const Triangle& triangle, Point brick, bool from_below,
                                   Visit visit) {
    if (triangle.normal().z == 0) return;
    const Range box = triangle.bounds();
    const Range near = Range{box.low >> 8, (box.high - 1) >> 8} & voxels_of(brick);
    const i32 bottom = brick.z * 8;
    for (i32 x = near.low.x; x <= near.high.x; ++x) {
        for (i32 y = near.low.y; y <= near.high.y; ++y) {
            // Every brick of the column must round alike, so heights do not depend on the brick.
            const ColumnPiece piece(triangle, {x * voxel_units, y * voxel_units, triangle.a.z});
            if (piece.empty()) continue;
            const auto coverage = [&](i32 z) {
                return piece.coverage(static_cast<double>(z * voxel_units - triangle.a.z) /
                                      voxel_units);
            };
            i64 below = from_below ? 0 : coverage(bottom - 1);
            for (i32 z = 0; z < 8; ++z) {
                const i64 here = coverage(bottom + z);
                if (here != below) visit(8 * (x & 7) + (y & 7), z, here - below);
                below = here;
            }
        }
    }
}

}  // namespace voxelize
