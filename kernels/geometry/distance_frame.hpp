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

    [[nodiscard]] VX_HOST_DEVICE float squared_at(Float3 voxel) const {
        const auto [x, y, z] = voxel;
        const float pu = fmaf(u.z, z, fmaf(u.x, x, u.y * y));
        const float pv = fmaf(v.z, z, fmaf(v.x, x, v.y * y));
        const float h = fmaf(normal.z, z, fmaf(normal.x, x, fmaf(normal.y, y, height)));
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

    /// Lowers each of a column's eight squared distances to this triangle's, at least in the
    /// `layers` that have a bit.
    VX_HOST_DEVICE void lower_column(float x, float y, u32 layers, float* squared) const {
#ifdef __CUDA_ARCH__
        constexpr i32 together = 2;
#else
        constexpr i32 together = 8;  // They fill a vector.
#endif
        VX_UNROLL
        for (i32 first = 0; first < 8; first += together) {
            if ((layers >> first & ((1U << together) - 1)) == 0) continue;
            for (i32 z = first; z < first + together; ++z)
                squared[z] = least(squared[z], squared_at({x, y, static_cast<float>(z)}));
        }
    }
};

/// What is read of a triangle before its frame. It is all that a point needs, and the closures of
/// holes have very many.
struct alignas(16) FrameHead {
    static constexpr u32 has_frame = 1U << 24;

    Float3 point;
    u32 near;  ///< A byte for each axis: the layers of voxels that are worth measuring.

    [[nodiscard]] VX_HOST_DEVICE bool is_point() const { return (near & has_frame) == 0; }

    /// To the point. Within a band nothing is rounded, so a frame would give the same.
    [[nodiscard]] VX_HOST_DEVICE float squared_at(Float3 voxel) const {
        const Float3 way = voxel - point;
        return fmaf(way.z, way.z, fmaf(way.x, way.x, way.y * way.y));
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
