// The generalized winding number of an open mesh. Far triangles are summed by a series.
//
// Jacobson et al., "Robust Inside-Outside Segmentation using Generalized Winding Numbers", 2013.
// Barill et al., "Fast Winding Numbers for Soups and Clouds", 2018.
#pragma once

#include "bvh/packet_traversal.hpp"
#include "geometry/solid_angle.hpp"

namespace voxelize {

/// What some triangles look like from afar.
struct alignas(16) WindingNode {
    Point centre;  ///< Of their area.
    float radius;
    Float3 area_vector;
    float area;
    Float3 diagonal;  ///< The integral of offset x normal: xx, yy, zz.
    u32 down;
    Float3 off_diagonal;  ///< yz + zy, zx + xz, xy + yx.
    u32 next;

    VX_HOST_DEVICE static WindingNode of(const BvhLeaf& leaf) {
        const Triangle& triangle = leaf.triangle;
        const Float3 to_centroid =
            (between(triangle.a, triangle.b) + between(triangle.a, triangle.c)) / 3;
        WindingNode node{};
        node.centre = triangle.a + to_centroid.as<i32>();
        node.radius = sqrtf(node.squared_reach(leaf));
        node.area_vector = triangle.normal().as<float>() * (0.5F * static_cast<float>(leaf.weight));
        node.area = length(node.area_vector * 0x1p-16F) * 0x1p16F;
        node.add_moment(to_centroid - between(triangle.a, node.centre), node.area_vector);
        return node;
    }

    VX_HOST_DEVICE static WindingNode above(const WindingNode& a, const WindingNode& b,
                                            const BvhLeaf* leaves, u32 count) {
        WindingNode node{};
        node.area = a.area + b.area;
        node.centre =
            a.centre + (between(a.centre, b.centre) * ((b.area + 1) / (node.area + 2))).as<i32>();
        node.area_vector = a.area_vector + b.area_vector;
        node.diagonal = a.diagonal + b.diagonal;
        node.off_diagonal = a.off_diagonal + b.off_diagonal;
        const Float3 to_a = between(node.centre, a.centre);
        const Float3 to_b = between(node.centre, b.centre);
        node.add_moment(to_a, a.area_vector);
        node.add_moment(to_b, b.area_vector);
        node.radius = greatest(length(to_a) + a.radius, length(to_b) + b.radius);
        // That is looser with each level, so the lower ones measure it.
        if (count > 32) return node;
        float squared = 0;
        for (u32 i = 0; i < count; ++i) squared = greatest(squared, node.squared_reach(leaves[i]));
        node.radius = sqrtf(squared);
        return node;
    }

private:
    [[nodiscard]] VX_HOST_DEVICE float squared_reach(const BvhLeaf& leaf) const {
        const Float3 a = between(centre, leaf.triangle.a);
        const Float3 b = between(centre, leaf.triangle.b);
        const Float3 c = between(centre, leaf.triangle.c);
        return largest(Float3{dot(a, a), dot(b, b), dot(c, c)});
    }

    VX_HOST_DEVICE void add_moment(Float3 at, Float3 n) {
        diagonal = diagonal + at * n;
        off_diagonal = off_diagonal + Float3{at.y * n.z + at.z * n.y, at.z * n.x + at.x * n.z,
                                             at.x * n.y + at.y * n.x};
    }
};

/// How large a flaw a node may have and still count as far.
struct Tolerance {
    float flaw;
    float per_flaw;  ///< Worked out on the host, since a walk has no register to spare for it.

    VX_HOST_DEVICE static Tolerance of(float flaw) { return {flaw, 4096 / flaw}; }
};

struct WindingField {
    static constexpr u32 usual_effort = 16'384;

    /// For a first look.
    VX_HOST_DEVICE static Tolerance rough() { return Tolerance::of(3); }

    struct Estimate {
        float value;
        float error;          ///< More than the series' next terms come to, as a rule.
        bool is_done = true;  ///< False if the walk gave up, which leaves the others unset.
    };

    Bvh<WindingNode> bvh{};
    bool is_signed = false;   ///< Whether a negative winding number is outside, however large.
    bool is_strict = false;   ///< Whether voxels next to a crack must be right too.
    bool is_partial = false;  ///< Whether whole numbers are still to be added to it.
    /// The share of its distance that must be clear of a node for it to count as far.
    float least_clearance = is_strict ? 0.3F : 0.1F;

    /// How far inside a winding number is, or outside if negative.
    [[nodiscard]] VX_HOST_DEVICE float depth(float winding) const {
        return (is_signed ? winding : magnitude(winding)) - 0.5F;
    }

    /// How far its own value is from one at which the inside may end.
    [[nodiscard]] VX_HOST_DEVICE float margin(float value) const {
        return is_strict && !is_partial ? magnitude(depth(value))
                                        : 0.5F - magnitude(value - rintf(value));
    }

    /// A node is far where its error is within the tolerance, so a sliver soon is. The sums are in
    /// integers, so that they do not depend on who adds what.
    [[nodiscard]] VX_HOST_DEVICE Estimate at(Point point, Tolerance tolerance,
                                             [[maybe_unused]] Sharers sharers,
                                             [[maybe_unused]] u32 effort = usual_effort) const {
        constexpr float per_winding = 0x1p30F, per_steradian = 0x1p23F, most_steradians = 32;
        const float per_flaw = tolerance.per_flaw;
        i64 near = 0;
        i64 series = 0;
        u32 error = 0;
        const auto opens = [&](const WindingNode& node) {
            const Float3 offset = between(point, node.centre);
            const float inverse = inverse_root(fused_dot(offset, offset) + 1);
            const float falloff = inverse * inverse;
            const float size = node.radius * inverse;
            const float steradians = node.area * falloff;
            const float flaw = steradians * (size * size);
            const float clearance = 1 - size;
            const Float3 to = offset * inverse;
            const float quadratic =
                fused_dot(node.diagonal, to * to) +
                fused_dot(node.off_diagonal, {to.y * to.z, to.z * to.x, to.x * to.y});
            const float term = fmaf(fmaf(-3.0F, quadratic, sum(node.diagonal)), inverse,
                                    fused_dot(node.area_vector, to));
            const bool is_near = clearance < least_clearance ||
                                 flaw > tolerance.flaw * (clearance * clearance) ||
                                 steradians > most_steradians;
            if (is_near) return true;
            series += nearest_whole(term * (falloff * per_steradian));
            error += static_cast<u32>(flaw * per_flaw);
            return false;
        };
        const auto add = [&](const BvhLeaf& leaf) {
            near +=
                i64{leaf.weight} * nearest_whole(winding_of(leaf.triangle, point) * per_winding);
            return false;
        };
#ifdef __CUDA_ARCH__
        if (sharers.count == 1) {
            if (!walk_in_step(bvh, opens, add, effort)) return {0, 0, false};
        } else {
            if (walk_in_shares(bvh, sharers, opens, add,
                               sharers.count == 32 ? any_effort : effort * sharers.count))
                return {0, 0, false};
            near = sharers.sum(near);
            series = sharers.sum(series);
            error = sharers.sum(error);
        }
#else
        bvh.walk(opens, add);
#endif
        return {static_cast<float>(near) / per_winding +
                    static_cast<float>(series) * (per_turn / 2 / per_steradian),
                static_cast<float>(error) / per_flaw * (per_turn / (is_strict ? 4 : 16))};
    }

    /// Whether a triangle may come within `distance` of the point. Where many nearly do, as in the
    /// middle of a ball, it does not look at them all.
    [[nodiscard]] VX_HOST_DEVICE bool may_come_near(Point point, float distance,
                                                    Sharers sharers) const {
        constexpr u32 effort = 600;
        return share_walk(
            bvh, sharers,
            [&](const WindingNode& node) {
                const Float3 offset = between(point, node.centre);
                return dot(offset, offset) <= (node.radius + distance) * (node.radius + distance);
            },
            [&](const BvhLeaf& leaf) {
                return squared_gap(leaf.triangle.bounds(), point) <= distance * distance &&
                       TriangleProbe(leaf.triangle).nearest_to(point).squared_distance <=
                           distance * distance;
            },
            effort);
    }

private:
    VX_HOST_DEVICE static i32 nearest_whole(float value) {
#ifdef __CUDA_ARCH__
        return __float2int_rn(value);
#else
        return static_cast<i32>(std::lrint(value));
#endif
    }
};

/// Over open edges, each as a triangle whose last two corners are one.
struct alignas(16) BoundaryEdgeNode {
    Range box;
    u32 down, next;
    float length;

    VX_HOST_DEVICE static BoundaryEdgeNode of(const BvhLeaf& leaf) {
        return {leaf.triangle.bounds(), 0, 0,
                voxelize::length(between(leaf.triangle.a, leaf.triangle.b))};
    }

    VX_HOST_DEVICE static BoundaryEdgeNode above(const BoundaryEdgeNode& a,
                                                 const BoundaryEdgeNode& b,
                                                 const BvhLeaf* /*leaves*/, u32 /*count*/) {
        return {{lower(a.box.low, b.box.low), upper(a.box.high, b.box.high)},
                0,
                0,
                a.length + b.length};
    }
};

/// A bound on how far the winding number, less its jumps, strays from linear along a line of a
/// brick's centres. Only boundary edges bend it, as a current does a magnetic field. From 0.2 on it
/// is 1.
VX_HOST_DEVICE float bend_within(const Bvh<BoundaryEdgeNode>& boundary_edges, Point brick) {
    constexpr float line = 7 * voxel_units;
    constexpr float radius = line * 0.8661F;
    constexpr float scale = line * line / 8 * per_turn;
    const Point centre = brick * brick_units + brick_units / 2;
    float bend = 0;
    const bool is_large = boundary_edges.walk(
        [&](const BoundaryEdgeNode& node) {
            const float gap = sqrtf(squared_gap(node.box, centre)) - radius;
            if (gap <= length(between(node.box.low, node.box.high))) return true;
            bend += scale * node.length / (gap * gap * gap);
            return false;
        },
        [&](const BvhLeaf& leaf) {
            const Real3 from = (leaf.triangle.a - centre).as<double>();
            const Real3 to = (leaf.triangle.b - centre).as<double>();
            const float gap =
                sqrtf(static_cast<float>(nearest_on_segment(from, to).squared_distance)) - radius;
            if (gap <= 0) return true;
            // No edge bends it more than a whole line would.
            bend += scale * least(BoundaryEdgeNode::of(leaf).length / gap, 2.0F) / (gap * gap);
            return bend >= 0.2F;
        });
    return is_large || bend >= 0.2F ? 1 : bend;
}

}  // namespace voxelize
