// The point of a triangle that is nearest to another, in double.
#pragma once

#include "geometry/triangle.hpp"

namespace voxelize {

struct NearestPoint {
    double squared_distance;
    Real3 weights;  ///< Of the three corners.
};

/// For the segment from `from` to `to`, seen from zero; the weights are (from, to, 0).
VX_HOST_DEVICE NearestPoint nearest_on_segment(Real3 from, Real3 to) {
    const Real3 along = to - from;
    const double progress = -dot(from, along);
    const double squared_length = dot(along, along);
    if (progress <= 0) return {dot(from, from), {1, 0, 0}};
    if (progress >= squared_length) return {dot(to, to), {0, 1, 0}};
    const double share = progress / squared_length;
    const Real3 point = from + along * share;
    return {dot(point, point), {1 - share, share, 0}};
}

/// For the triangle abc, seen from zero. `normal` is cross(b - a, c - a), and may be zero.
VX_HOST_DEVICE NearestPoint nearest_on_triangle(Real3 a, Real3 b, Real3 c, Real3 normal) {
    const Real3 areas{dot(normal, cross(b, c - b)), dot(normal, cross(c, a - c)),
                      dot(normal, cross(a, b - a))};
    if (areas.x > 0 && areas.y > 0 && areas.z > 0) {
        const double height = dot(normal, a);
        return {height * height / dot(normal, normal), areas / sum(areas)};
    }
    // The nearest point is on an edge that zero lies beyond.
    NearestPoint best{HUGE_VAL, {}};
    const auto try_edge = [&](double area, Real3 from, Real3 to, i32 other_corner) {
        if (area > 0) return;
        const NearestPoint found = nearest_on_segment(from, to);
        if (found.squared_distance < best.squared_distance) {
            best = {found.squared_distance, from_last_axis(found.weights, other_corner)};
        }
    };
    try_edge(areas.z, a, b, 2);
    try_edge(areas.x, b, c, 0);
    try_edge(areas.y, c, a, 1);
    return best;
}

/// A snapped triangle, ready for many questions. Distances are in units, stretched by `scale`.
class TriangleProbe {
public:
    VX_HOST_DEVICE explicit TriangleProbe(const Triangle& triangle, Real3 scale = {1, 1, 1})
        : triangle_(triangle),
          scale_(scale),
          normal_(triangle.normal().as<double>() *
                  Real3{scale.y * scale.z, scale.z * scale.x, scale.x * scale.y}) {}

    [[nodiscard]] VX_HOST_DEVICE NearestPoint nearest_to(Point point) const {
        const auto local = [&](Point corner) {
            return (corner.as<double>() - point.as<double>()) * scale_;
        };
        return nearest_on_triangle(local(triangle_.a), local(triangle_.b), local(triangle_.c),
                                   normal_);
    }

private:
    Triangle triangle_;
    Real3 scale_;
    Real3 normal_;
};

/// Of several claims on a voxel, the largest is the nearest triangle's, and the lowest index on a
/// tie. Rounding to float makes distances that are equal on paper equal. No claim is zero.
VX_HOST_DEVICE u64 claim_of(double squared_distance, u32 triangle) {
    return ~(u64{bits_as<u32>(static_cast<float>(squared_distance + 1))} << 32 | triangle);
}

VX_HOST_DEVICE u32 claimant(u64 claim) { return static_cast<u32>(~claim); }

}  // namespace voxelize
