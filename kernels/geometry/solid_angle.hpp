// The share of all directions that a triangle covers, seen from a point.
#pragma once

#include "geometry/triangle.hpp"

namespace voxelize {

inline constexpr double pi = 3.14159265358979323846;

/// atan2 for y >= 0, true to 1e-6. The libraries' own differ between the host and a GPU.
VX_HOST_DEVICE float angle_of(float y, float x) {
    constexpr auto half_turn = static_cast<float>(pi);
    const float small = least(y, magnitude(x));
    const float large = greatest(y, magnitude(x));
    if (large == 0) return 0;
    const bool from_diagonal = small > 0.4142F * large;
    const float t =
        (from_diagonal ? small - large : small) / (from_diagonal ? small + large : large);
    const float s = t * t;
    const float tail = 1.0F / 7 - s * (1.0F / 9 - s * (1.0F / 11));
    float angle = t * (1 - s * (1.0F / 3 - s * (1.0F / 5 - s * tail)));
    if (from_diagonal) angle += half_turn / 4;
    if (y > magnitude(x)) angle = half_turn / 2 - angle;
    return x < 0 ? half_turn - angle : angle;
}

inline constexpr float per_turn = static_cast<float>(1 / (2 * pi));

/// `winding_of` for a point that is next to the triangle, where float will not do.
inline VX_HOST_DEVICE_RARE float winding_nearby(Triangle triangle, Point point) {
    const Vector<i64> normal = triangle.normal();
    Real3 a = triangle.a.as<double>() - point.as<double>();
    Real3 b = triangle.b.as<double>() - point.as<double>();
    Real3 c = triangle.c.as<double>() - point.as<double>();
    const Real3 terms = normal.as<double>() * a;
    double volume = sum(terms);
    bool is_behind = volume > 0;
    if (magnitude(volume) <= sum(magnitudes(terms)) * 0x1p-30) {
        const i128 exact = dot(normal.as<i128>(), (triangle.a - point).as<i128>());
        volume =
            static_cast<double>(static_cast<i64>(exact >> 32)) * 0x1p32 + static_cast<u32>(exact);
        is_behind = exact > 0;
        if (exact == 0) {
            if (normal == Vector<i64>{0, 0, 0}) return 0;
            // On an edge or a corner the limit depends on the direction, so take a real step.
            const Real3 nudge{0x1p-6, 0x1p-15, 0x1p-24};
            a = a - nudge;
            b = b - nudge;
            c = c - nudge;
            volume = dot(normal.as<double>(), nudge);
            is_behind = !nudge_raises(normal);
        }
    }
    const Real3 lengths{length(a), length(b), length(c)};
    const double spread =
        lengths.x * lengths.y * lengths.z + dot(lengths, Real3{dot(b, c), dot(c, a), dot(a, b)});
    return angle_of(static_cast<float>(magnitude(volume)), static_cast<float>(spread)) *
           (is_behind ? per_turn : -per_turn);
}

/// The triangle's part of the winding number (Van Oosterom and Strackee 1983). It jumps at exactly
/// the same points as `winding_steps` does, ties included.
VX_HOST_DEVICE float winding_of(const Triangle& triangle, Point point) {
    const Float3 a = difference<i32>(triangle.a, point).as<float>();
    const Float3 b = difference<i32>(triangle.b, point).as<float>();
    const Float3 c = difference<i32>(triangle.c, point).as<float>();
    const Float3 lengths{length(a), length(b), length(c)};
    const float scale = lengths.x * lengths.y * lengths.z;
    const float volume = dot(a, cross(b, c));
    const float spread = scale + dot(lengths, Float3{dot(b, c), dot(c, a), dot(a, b)});
    const float doubt = scale * 0x1p-11F;
    if (spread <= doubt && magnitude(volume) <= doubt) return winding_nearby(triangle, point);
    return angle_of(magnitude(volume), spread) * (volume > 0 ? per_turn : -per_turn);
}

}  // namespace voxelize
