// A mesh's faces in patches and bodies, as steps see them. Each of those is named by its first
// face.
//
// A patch goes on across edges that exactly two faces use, once copies are dropped. A body goes on
// across any edge.
#pragma once

#include "geometry/hash.hpp"
#include "prepare/mesh_views.hpp"

namespace voxelize {

/// The mesh's longest side in the units that it is snapped to here, whatever the grid.
inline constexpr i32 shape_units = 1 << 29;

/// In the measure of every area here, in which sums cannot overflow.
VX_HOST_DEVICE Float3 scaled_normal(const Triangle& triangle) {
    return triangle.normal<i32, i64>().as<float>() * 0x1p-16F;
}

/// Never zero.
VX_HOST_DEVICE i64 area_of(const Triangle& triangle) {
    return static_cast<i64>(length(scaled_normal(triangle))) + 1;
}

VX_HOST_DEVICE i64 volume_from(Point apex, const Triangle& triangle) {
    const Real3 normal = triangle.normal<i32, i64>().as<double>();
    return static_cast<i64>(rint(dot((triangle.a - apex).as<double>(), normal) * 0x1p-32));
}

VX_HOST_DEVICE bool has_three_corners(const Triangle& triangle) {
    return !(triangle.a == triangle.b || triangle.b == triangle.c || triangle.c == triangle.a);
}

enum class Copy : u8 {
    only,
    repeated,   ///< The first of several that face one way.
    two_sided,  ///< The first of several that face both ways.
    dropped,    ///< A later one.
    collapsed,  ///< Two of its corners are one.
};

struct Face {
    u32 patch, body;
    std::int8_t sign;  ///< -1 if it faces against its patch.
    Copy copy;

    [[nodiscard]] VX_HOST_DEVICE bool is_kept() const { return copy < Copy::dropped; }
};

/// Each face is counted the way that the patch's first one points.
struct PatchSums {
    u64 outline;
    i64 area;
    i64 agreeing_area;  ///< Of single-sided faces: those that point that way, less the others.
    i64 two_sided_area;
    i64 volume;
    Vector<i64> area_vector;
    i64 footprint;  ///< Its area seen from above, without signs.

    [[nodiscard]] VX_HOST_DEVICE bool is_closed() const { return outline == 0; }
    [[nodiscard]] VX_HOST_DEVICE bool is_two_sided() const { return 2 * two_sided_area > area; }
    /// From 1 for a plane to 0 for a closed shell or a tube.
    [[nodiscard]] VX_HOST_DEVICE double flatness() const {
        return length(area_vector.as<double>()) / static_cast<double>(area);
    }
    [[nodiscard]] VX_HOST_DEVICE i32 as_given() const { return agreeing_area < 0 ? -1 : 1; }
    [[nodiscard]] VX_HOST_DEVICE i32 outward() const {
        return volume > 0 ? 1 : volume < 0 ? -1 : as_given();
    }
};

}  // namespace voxelize
