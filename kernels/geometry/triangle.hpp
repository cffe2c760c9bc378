// Snapped triangles, and the integer widths that keep arithmetic on them exact.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize {

inline constexpr i32 voxel_units = 256;  ///< Snapped coordinates count 1/256 voxels.
inline constexpr i32 half_voxel = voxel_units / 2;
inline constexpr i32 brick_units = 8 * voxel_units;
inline constexpr i32 max_coordinate = 1 << 30;

/// Snapping parts faces that lay in one plane by up to this many units.
inline constexpr i32 touching_units = 3;

/// A coordinate in units from the grid's origin. It may be out of range, or not a number.
VX_HOST_DEVICE double snap_coordinate(double position, double origin, double voxel_size) {
    return rint((position - origin) / voxel_size * voxel_units);
}

VX_HOST_DEVICE Point voxel_centre(Point voxel) { return voxel * voxel_units + half_voxel; }

/// `to - from` in 64 bits, or in 32 where it is known to fit. The narrow one is unsigned inside:
/// nvcc would otherwise reuse it for the wide one, which is wrong for a difference of 2^31.
template <class Coordinate>
VX_HOST_DEVICE Vector<Coordinate> difference(Point to, Point from) {
    if constexpr (sizeof(Coordinate) == sizeof(i64)) {
        return to.as<i64>() - from.as<i64>();
    } else {
        return (to.as<u32>() - from.as<u32>()).as<i32>();
    }
}

struct Triangle {
    Point a, b, c;

    [[nodiscard]] VX_HOST_DEVICE Range bounds() const {
        return {lower(a, lower(b, c)), upper(a, upper(b, c))};
    }

    /// Its longest side along an axis, which may be 2^31.
    [[nodiscard]] VX_HOST_DEVICE u32 extent() const {
        const Range box = bounds();
        return largest(box.high.as<u32>() - box.low.as<u32>());
    }

    /// The right-hand normal. No member exceeds the extent squared.
    template <class Coordinate = i64, class Area = i64>
    [[nodiscard]] VX_HOST_DEVICE Vector<Area> normal() const {
        const Vector<Coordinate> ab = difference<Coordinate>(b, a);
        const Vector<Coordinate> ac = difference<Coordinate>(c, a);
        return cross(ab.template as<Area>(), ac.template as<Area>());
    }

    [[nodiscard]] VX_HOST_DEVICE Triangle turned(i32 last_axis) const {
        return {with_last_axis(a, last_axis), with_last_axis(b, last_axis),
                with_last_axis(c, last_axis)};
    }
};

/// Types for a difference of coordinates, a product of two and a product of three, for a triangle
/// of at most `max_extent` and points within a few bricks of it.
struct SmallWidths {
    static constexpr u32 max_extent = 7 * voxel_units - 2;  ///< It reaches 8 voxels at most.
    using Coordinate = i32;
    using Area = i32;
    using Volume = i64;
};

struct MediumWidths {
    static constexpr u32 max_extent = 1U << 19;
    using Coordinate = i32;
    using Area = i64;
    using Volume = i64;
};

struct HugeWidths {
    using Coordinate = i64;
    using Area = i64;
    using Volume = i128;
};

/// A triangle measured from a nearby origin.
template <class Widths>
struct LocalTriangle {
    using Coordinate = typename Widths::Coordinate;
    using Area = typename Widths::Area;

    Vector<Coordinate> a, b, c;
    Vector<Area> normal;

    VX_HOST_DEVICE LocalTriangle(const Triangle& triangle, Point origin)
        : a(difference<Coordinate>(triangle.a, origin)),
          b(difference<Coordinate>(triangle.b, origin)),
          c(difference<Coordinate>(triangle.c, origin)),
          normal(triangle.normal<Coordinate, Area>()) {}
};

/// The one tie-break of the volume modes. A point moves by (e, e^2, e^3) for a vanishing e;
/// this is whether that raises a linear function with this gradient.
template <class T>
VX_HOST_DEVICE bool nudge_raises(Vector<T> gradient) {
    return gradient.x != 0 ? gradient.x > 0 : gradient.y != 0 ? gradient.y > 0 : gradient.z > 0;
}

/// The one tie-break of the surface modes: whether a point in the lattice plane `plane` goes to
/// the layer above it. `lowest` and `highest` are the snapped mesh's on that axis.
VX_HOST_DEVICE bool goes_above(i32 plane, bool normal_points_up, i32 lowest, i32 highest) {
    return plane == lowest || (plane != highest && !normal_points_up);
}

}  // namespace voxelize
