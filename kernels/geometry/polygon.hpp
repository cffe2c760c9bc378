// What a rectangle, seen along z, cuts out of a triangle.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize {

class Polygon {
public:
    static constexpr u32 most_corners = 8;

    VX_HOST_DEVICE Polygon(Real3 a, Real3 b, Real3 c) : corners_{a, b, c} {}

    [[nodiscard]] VX_HOST_DEVICE u32 size() const { return size_; }
    [[nodiscard]] VX_HOST_DEVICE Real3 operator[](u32 corner) const { return corners_[corner]; }

    /// It has no corners if it only touches the rectangle.
    [[nodiscard]] VX_HOST_DEVICE Polygon within(double x, double y, double width,
                                                double height) const {
        Polygon part = *this;
        VX_NO_UNROLL
        for (i32 side = 0; side < 4 && part.size_ != 0; ++side) {
            const double plane = side < 2 ? x + width * side : y + height * (side - 2);
            part.cut(side / 2, plane, side % 2 == 0 ? 1 : -1);
        }
        return part;
    }

    /// A point inside. Uneven weights keep it off the diagonals of faces on the lattice.
    [[nodiscard]] VX_HOST_DEVICE Real3 inner_point() const {
        Real3 offset{0, 0, 0};
        double total = 1;
        for (u32 i = 1; i < size_; ++i) {
            const double weight = 1 + 0.0137 * i * i + 0.00311 * i;
            offset = offset + (corners_[i] - corners_[0]) * weight;
            total += weight;
        }
        return corners_[0] + offset / total;
    }

private:
    /// Keeps what lies towards `sign` of the plane.
    VX_HOST_DEVICE void cut(i32 axis, double plane, double sign) {
        const auto depth = [&](Real3 point) { return (point[axis] - plane) * sign; };
        u32 kept = 0;
        for (u32 i = 0; i < size_; ++i) kept += depth(corners_[i]) > 0 ? 1 : 0;
        if (kept == size_) return;
        const Polygon whole = *this;
        size_ = 0;
        for (u32 i = 0; kept != 0 && i < whole.size_; ++i) {
            const Real3 from = whole[i];
            const Real3 to = whole[i + 1 < whole.size_ ? i + 1 : 0];
            if (depth(from) >= 0) add(from);
            if (depth(from) * depth(to) >= 0) continue;
            Real3 on_plane = from + (to - from) * (depth(from) / (depth(from) - depth(to)));
            (axis == 0 ? on_plane.x : on_plane.y) = plane;
            add(on_plane);
        }
    }

    VX_HOST_DEVICE void add(Real3 corner) {
        if (size_ < most_corners) corners_[size_++] = corner;
    }

    Real3 corners_[most_corners];
    u32 size_ = 3;
};

}  // namespace voxelize
