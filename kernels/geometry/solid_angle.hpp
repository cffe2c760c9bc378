// The share of all directions that a triangle covers, seen from a point.
#pragma once

#include "geometry/triangle.hpp"

namespace voxelize {

inline constexpr double pi = 3.14159265358979323846;

/// atan2 for y >= 0, true to 1e-8. The libraries' own differ between the host and a GPU.
VX_HOST_DEVICE double angle_of(double y, double x) {
    const double small = least(y, magnitude(x));
    const double large = greatest(y, magnitude(x));
    if (large == 0) return 0;
    const bool from_diagonal = small > 0.4142 * large;
    const double t =
        (from_diagonal ? small - large : small) / (from_diagonal ? small + large : large);
    const double s = t * t;
    const double tail = 1.0 / 9 - s * (1.0 / 11 - s * (1.0 / 13 - s * (1.0 / 15 - s * (1.0 / 17))));
    double angle = t * (1 - s * (1.0 / 3 - s * (1.0 / 5 - s * (1.0 / 7 - s * tail))));
    if (from_diagonal) angle += pi / 4;
    if (y > magnitude(x)) angle = pi / 2 - angle;
    return x < 0 ? pi - angle : angle;
}

/// The triangle's part of the winding number (Van Oosterom and Strackee 1983). Its sign is exact,
/// and breaks ties as `winding_steps` does, so the two jump at exactly the same points.
VX_HOST_DEVICE double winding_of(const Triangle& triangle, Point point) {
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
    return angle_of(magnitude(volume), spread) * (is_behind ? 1 / (2 * pi) : -1 / (2 * pi));
}

}  // namespace voxelize
