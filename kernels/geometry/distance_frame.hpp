// Distances from a brick's voxels to a triangle, in float and without branches.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

/// In voxels. Anything nearer is on the surface but for rounding.
inline constexpr float distance_noise = 1e-5F;

/// A triangle in a frame of its own whose origin is the brick's first voxel centre, in voxels.
/// It is set up in double, so the floats are small wherever they decide a short distance.
struct alignas(16) DistanceFrame {
    /// An edge in the triangle's plane.
    struct Edge {
        float cos, sin;    ///< Its direction.
        float inward;      ///< How far the origin is on its inner side.
        float start, end;  ///< Its extent along its direction.
    };

    Float3 u, v, normal;  ///< u runs along the longest edge.
    float height;
    float base_inward, base_start, base_end;  ///< The longest edge.
    Edge sides[2];

    /// Where the lowest voxel of a column is, in this frame.
    [[nodiscard]] VX_HOST_DEVICE Float3 column(float x, float y) const {
        return {fmaf(u.x, x, u.y * y), fmaf(v.x, x, v.y * y),
                fmaf(normal.x, x, fmaf(normal.y, y, height))};
    }

    [[nodiscard]] VX_HOST_DEVICE float squared_at(Float3 voxel) const {
        return squared_above(column(voxel.x, voxel.y), voxel.z);
    }

    [[nodiscard]] VX_HOST_DEVICE float squared_above(Float3 column, float z) const {
        const float pu = fmaf(u.z, z, column.x);
        const float pv = fmaf(v.z, z, column.y);
        const float h = fmaf(normal.z, z, column.z);
        const float past_base = pu - clamped(pu, base_start, base_end);
        const float within_base = pv + base_inward;
        float to_outline = fmaf(past_base, past_base, within_base * within_base);
        // Near a needle's tip, rounding leaves the sides unable to tell where it ends.
        float within = least(within_base, -magnitude(past_base));
        VX_UNROLL
        for (const Edge& side : sides) {
            const float along = fmaf(side.cos, pu, side.sin * pv);
            const float inward = fmaf(side.cos, pv, fmaf(-side.sin, pu, side.inward));
            const float past = along - clamped(along, side.start, side.end);
            to_outline = least(to_outline, fmaf(past, past, inward * inward));
            within = least(within, inward);
        }
        return fmaf(h, h, within >= 0 ? 0.0F : to_outline);
    }
};

VX_HOST_DEVICE DistanceFrame distance_frame(const Triangle& triangle, Point brick) {
    const Real3 origin = voxel_centre(brick * 8).as<double>();
    const auto local = [&](Point p) { return (p.as<double>() - origin) * (1.0 / voxel_units); };
    Real3 a = local(triangle.a);
    Real3 b = local(triangle.b);
    Real3 c = local(triangle.c);
    const Real3 opposite_lengths{dot(c - b, c - b), dot(a - c, a - c), dot(b - a, b - a)};
    for (i32 turns = 2 - largest_axis(opposite_lengths); turns > 0; --turns) {
        const Real3 held = c;
        c = b;
        b = a;
        a = held;
    }

    const auto unit = [](Real3 direction) { return direction * (1 / length(direction)); };
    const Real3 u = a == b ? Real3{1, 0, 0} : unit(b - a);
    Real3 normal = triangle.normal().as<double>();
    if (normal == Real3{0, 0, 0})
        normal = magnitude(u.z) < 0.7 ? Real3{-u.y, u.x, 0} : Real3{0, -u.z, u.y};
    normal = unit(normal);
    const Real3 v = cross(normal, u);

    const auto edge = [&](Real3 from, Real3 to) {
        const Real3 along = from == to ? u * -1.0 : unit(to - from);
        return DistanceFrame::Edge{
            static_cast<float>(dot(along, u)), static_cast<float>(dot(along, v)),
            static_cast<float>(-dot(cross(normal, along), from)),
            static_cast<float>(dot(along, from)), static_cast<float>(dot(along, to))};
    };
    return {u.as<float>(),
            v.as<float>(),
            normal.as<float>(),
            static_cast<float>(-dot(normal, a)),
            static_cast<float>(-dot(v, a)),
            static_cast<float>(dot(u, a)),
            static_cast<float>(dot(u, b)),
            {edge(b, c), edge(c, a)}};
}

}  // namespace voxelize
