// Distances to a triangle in float alone, with a bound on their error.
#pragma once

#include "geometry/distance_frame.hpp"
#include "geometry/tree.hpp"

namespace voxelize {

/// A triangle as seen from a point nearby.
struct RoughTriangle {
    DistanceFrame frame;
    float slack;  ///< No distance is further off than this.

    /// `per_unit` is the length of a unit along each axis.
    VX_HOST_DEVICE RoughTriangle(const Triangle& triangle, Point from, Float3 per_unit) {
        const Float3 a = between(from, triangle.a);
        const Float3 b = between(from, triangle.b);
        const Float3 c = between(from, triangle.c);
        const Float3 ab = (b - a) * per_unit;
        const Float3 bc = (c - b) * per_unit;
        const Float3 ca = (a - c) * per_unit;
        const i32 longest = largest_axis(Float3{squared(ab), squared(bc), squared(ca)});
        const auto turned = [&](Float3 first, Float3 second, Float3 third) {
            return longest == 0 ? first : longest == 1 ? second : third;
        };
        set_up(turned(a, b, c) * per_unit, turned(ab, bc, ca), turned(ca, ab, bc) * -1.0F);
    }

    /// The bound on the error of a squared distance, where distances are up to `most`.
    [[nodiscard]] VX_HOST_DEVICE float squared_slack(float most) const {
        return slack * (2 * most + 3 * slack);
    }

    /// Its point that is nearest to the one that it is seen from.
    [[nodiscard]] VX_HOST_DEVICE Float3 nearest_point() const {
        Float3 nearest{clamped(0.0F, frame.base_start, frame.base_end), -frame.base_inward, 0};
        bool is_within = nearest.x == 0 && frame.base_inward >= 0;
        for (const DistanceFrame::Edge& side : frame.sides) {
            const float along = clamped(0.0F, side.start, side.end);
            const Float3 own{side.cos * along + side.sin * side.inward,
                             side.sin * along - side.cos * side.inward, 0};
            if (squared(own) < squared(nearest)) nearest = own;
            is_within &= side.inward >= 0;
        }
        if (is_within) nearest = {0, 0, 0};
        return frame.u * nearest.x + frame.v * nearest.y - frame.normal * frame.height;
    }

private:
    VX_HOST_DEVICE static float fused_dot(Float3 a, Float3 b) {
        return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
    }
    VX_HOST_DEVICE static float squared(Float3 v) { return fused_dot(v, v); }

    /// ab - cd with no cancellation (Kahan), so that a needle's normal is square to it too.
    VX_HOST_DEVICE static float determinant(float a, float b, float c, float d) {
        const float rounded = c * d;
        return fmaf(a, b, -rounded) - fmaf(c, d, -rounded);
    }

    /// `base` is the longest edge, and `to_apex` the other one from `corner`.
    VX_HOST_DEVICE void set_up(Float3 corner, Float3 base, Float3 to_apex) {
        constexpr float tiny = 1e-15F;
        const float width = sqrtf(squared(base));
        const Float3 u = width > tiny ? base * (1 / width) : Float3{1, 0, 0};
        Float3 normal{determinant(u.y, to_apex.z, u.z, to_apex.y),
                      determinant(u.z, to_apex.x, u.x, to_apex.z),
                      determinant(u.x, to_apex.y, u.y, to_apex.x)};
        const bool is_line = squared(normal) < tiny;
        if (is_line) normal = magnitude(u.z) < 0.7F ? Float3{-u.y, u.x, 0} : Float3{0, -u.z, u.y};
        const float size = sqrtf(squared(normal));
        normal = normal * (1 / size);
        const Float3 v = cross(normal, u);

        const float first_u = fused_dot(corner, u);
        const float first_v = fused_dot(corner, v);
        const float apex_u = fused_dot(to_apex, u);
        const float apex_v = is_line ? 0 : size;
        const auto side = [&](float along_u, float along_v, float from_u, float from_v) {
            const float own = sqrtf(fmaf(along_u, along_u, along_v * along_v));
            const float scale = 1 / greatest(own, tiny);
            const float cos = own > tiny ? along_u * scale : -1;
            const float sin = own > tiny ? along_v * scale : 0;
            const float start = fmaf(cos, from_u, sin * from_v);
            return DistanceFrame::Edge{cos, sin, fmaf(sin, from_u, -cos * from_v), start,
                                       start + own};
        };
        frame = {u,
                 v,
                 normal,
                 -fused_dot(normal, corner),
                 -first_v,
                 first_u,
                 first_u + width,
                 {side(apex_u - width, apex_v, first_u + width, first_v),
                  side(-apex_u, -apex_v, first_u + apex_u, first_v + apex_v)}};
        slack = 1e-4F + 1e-6F * (sum(magnitudes(corner)) + 2 * width);
    }
};

}  // namespace voxelize
