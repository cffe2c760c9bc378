// Distances to a triangle in float alone, with a bound on their error.
#pragma once

#include "bvh/bvh.hpp"
#include "geometry/distance_frame.hpp"

namespace voxelize {

/// What a triangle's frame has that is the same from every point.
struct alignas(16) TriangleShape {
    struct Side {
        float cos, sin, length;
    };

    Point corner;  ///< Where the longest edge starts.
    float width;   ///< That edge's length.
    Float3 u, v, normal;
    Side sides[2];  ///< From that edge's end, back to `corner`.

    /// `per_unit` is the length of a unit along each axis.
    VX_HOST_DEVICE static TriangleShape of(const Triangle& triangle, Float3 per_unit) {
        const auto edge = [&](Point from, Point to) {
            return difference<i64>(to, from).as<float>() * per_unit;
        };
        const auto [a, b, c] = triangle;
        const i32 longest =
            largest_axis(Float3{squared(edge(a, b)), squared(edge(b, c)), squared(edge(c, a))});
        const Triangle own = longest == 0   ? triangle
                             : longest == 1 ? Triangle{b, c, a}
                                            : Triangle{c, a, b};
        return from_base(own.a, edge(own.a, own.b), edge(own.a, own.c));
    }

    VX_HOST_DEVICE static float fused_dot(Float3 a, Float3 b) {
        return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
    }
    VX_HOST_DEVICE static float squared(Float3 v) { return fused_dot(v, v); }

private:
    /// ab - cd with no cancellation (Kahan), so that a needle's normal is square to it too.
    VX_HOST_DEVICE static float determinant(float a, float b, float c, float d) {
        const float rounded = c * d;
        return fmaf(a, b, -rounded) - fmaf(c, d, -rounded);
    }

    VX_HOST_DEVICE static TriangleShape from_base(Point corner, Float3 base, Float3 to_apex) {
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

        const float apex_u = fused_dot(to_apex, u);
        const float apex_v = is_line ? 0 : size;
        const auto side = [&](float along_u, float along_v) {
            const float own = sqrtf(fmaf(along_u, along_u, along_v * along_v));
            return own > tiny ? Side{along_u / own, along_v / own, own} : Side{-1, 0, own};
        };
        return {corner,           width,  u,
                cross(normal, u), normal, {side(apex_u - width, apex_v), side(-apex_u, -apex_v)}};
    }
};

/// A triangle as seen from a point nearby.
struct RoughTriangle {
    DistanceFrame frame;
    float slack;  ///< No distance is further off than this.

    VX_HOST_DEVICE RoughTriangle(const TriangleShape shape, Point from, Float3 per_unit) {
        const Float3 corner = between(from, shape.corner) * per_unit;
        const float first_u = TriangleShape::fused_dot(corner, shape.u);
        const float first_v = TriangleShape::fused_dot(corner, shape.v);
        // Each side is placed by the end that it shares with the longest edge.
        const auto side = [&](TriangleShape::Side own, float at_u, float before) {
            const float start = fmaf(own.cos, at_u, own.sin * first_v) - before;
            return DistanceFrame::Edge{own.cos, own.sin, fmaf(own.sin, at_u, -own.cos * first_v),
                                       start, start + own.length};
        };
        frame = {shape.u,
                 shape.v,
                 shape.normal,
                 -TriangleShape::fused_dot(shape.normal, corner),
                 -first_v,
                 first_u,
                 first_u + shape.width,
                 {side(shape.sides[0], first_u + shape.width, 0),
                  side(shape.sides[1], first_u, shape.sides[1].length)}};
        slack = 1e-4F + 1e-6F * (sum(magnitudes(corner)) + 2 * shape.width);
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
            if (dot(own, own) < dot(nearest, nearest)) nearest = own;
            is_within &= side.inward >= 0;
        }
        if (is_within) nearest = {0, 0, 0};
        return frame.u * nearest.x + frame.v * nearest.y - frame.normal * frame.height;
    }
};

}  // namespace voxelize
