// The point of a triangle that is nearest to zero, in float.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize {

/// The weights of its corners. A triangle may have no area.
VX_HOST_DEVICE Float3 nearest_weights(Float3 a, Float3 b, Float3 c) {
    const Float3 normal = cross(b - a, c - a);
    const Float3 areas{dot(normal, cross(b, c - b)), dot(normal, cross(c, a - c)),
                       dot(normal, cross(a, b - a))};
    if (areas.x > 0 && areas.y > 0 && areas.z > 0) return areas / sum(areas);
    Float3 weights{1, 0, 0};
    float best = HUGE_VALF;
    const auto try_edge = [&](Float3 from, Float3 to, i32 other_corner) {
        if (areas[other_corner] > 0) return;
        const Float3 side = to - from;
        const float share =
            clamped(-dot(from, side) / greatest(dot(side, side), 1e-30F), 0.0F, 1.0F);
        const Float3 point = from + side * share;
        if (dot(point, point) >= best) return;
        best = dot(point, point);
        weights = from_last_axis(Float3{1 - share, share, 0}, other_corner);
    };
    try_edge(a, b, 2);
    try_edge(b, c, 0);
    try_edge(c, a, 1);
    return weights;
}

}  // namespace voxelize
