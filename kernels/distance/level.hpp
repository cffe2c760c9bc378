// The surface that results are measured from: the boundary, moved by an offset and hollowed.
#pragma once

#include "geometry/distance_frame.hpp"
#include "geometry/nearest_point.hpp"

namespace voxelize {

/// The unit vector from a triangle to a point, or zero on it.
inline VX_HOST_DEVICE_RARE Float3 away_from(const Triangle& triangle, Point point, Real3 scale) {
    const Real3 weights = TriangleProbe(triangle, scale).nearest_to(point).weights;
    const auto from = [&](Point corner) { return point.as<double>() - corner.as<double>(); };
    Real3 away = (from(triangle.a) * weights.x + from(triangle.b) * weights.y +
                  from(triangle.c) * weights.z) *
                 scale;
    const double size = length(away);
    if (size < 1e-3) return {0, 0, 0};
    // Rounding must not tilt a face that lies along the axes, or ties would break at random.
    away = away * (0x1p20 / size);
    return (Real3{rint(away.x), rint(away.y), rint(away.z)} * 0x1p-20).as<float>();
}

/// Lengths are in the longest side of a voxel.
struct Level {
    float offset = 0;
    float wall = 0;              ///< 0 if it is not hollow.
    bool takes_touched = false;  ///< Whether a voxel that the surface passes through is inside.

    [[nodiscard]] VX_HOST_DEVICE bool is_plain() const { return offset == 0 && wall == 0; }

    /// Whether a signed distance from `low` to `high` can be within `band` of the surface.
    [[nodiscard]] VX_HOST_DEVICE bool is_near(float low, float high, float band) const {
        const auto meets = [&](float level) { return low <= level + band && high >= level - band; };
        return meets(offset) || meets(offset - wall);
    }

    /// Whether `value` needs more than the distance.
    [[nodiscard]] VX_HOST_DEVICE bool needs_gradient(float distance) const {
        return !is_plain() && (takes_touched || distance == offset || offset - distance == wall);
    }

    /// From a signed distance to the boundary. Its sign bit is set inside. `gradient` is a unit
    /// vector or zero, and `sides` are a voxel's.
    [[nodiscard]] VX_HOST_DEVICE float value(float distance, Float3 gradient, Float3 sides) const {
        const float grown = takes_touched ? dot(magnitudes(gradient), sides) / 2 : 0;
        const auto settled = [&](float level, Float3 slope) {
            if (level != 0) return level;
            return takes_touched || nudge_raises(slope) ? 0.0F : -0.0F;
        };
        const float outer = offset == 0 ? distance : settled(distance - offset - grown, gradient);
        if (wall == 0) return outer;
        const float inner = settled(offset - distance - wall - grown, gradient * -1.0F);
        return inner > outer ? inner : outer;
    }

    /// The same from a centre's distance to its `nearest` triangle, which is null if not known.
    [[nodiscard]] VX_HOST_DEVICE float value_at(Point centre, float distance, float sign,
                                                const Triangle* nearest, Real3 scale,
                                                Float3 sides) const {
        distance = sign * (distance < distance_noise ? 0 : distance);
        Float3 gradient{0, 0, 0};
        if (nearest != nullptr && needs_gradient(distance))
            gradient = away_from(*nearest, centre, scale) * sign;
        return value(distance, gradient, sides);
    }
};

}  // namespace voxelize
