// A prepared shape as steps see it: what holds a point, and which triangle is nearest to it.
#pragma once

#include "bvh/ray.hpp"
#include "bvh/traversal.hpp"
#include "distance/slab.hpp"
#include "geometry/crossing.hpp"
#include "grid/accessor.hpp"
#include "inside/layers.hpp"

namespace voxelize {

/// A point in the world, and on the shape's lattice.
struct Probe {
    Real3 world;
    Point anchor;  ///< The nearest point of the lattice, which may be far.
    Float3 rest;   ///< From there to it, in units.

    [[nodiscard]] VX_HOST_DEVICE Float3 way_to(Point point) const {
        return between(anchor, point) - rest;
    }
};

/// The mesh is snapped to a lattice of about 2^24 units a side. A coarser grid, with the same
/// origin, holds what needs voxels.
struct ShapeView {
    static constexpr u32 most_layers = 2;

    SourceMesh source;
    Real3 origin;
    double unit, per_unit;
    Point side;       ///< In units.
    i32 voxel_shift;  ///< From units to the coarse grid's voxels.

    BoxBvh own;
    BoxBvh caps;      ///< The triangles that close it.
    BoxBvh boundary;  ///< Those with numbers past the mesh's own are pieces and closures.
    const NodeSlab* slabs = nullptr;  ///< Of the boundary, in units.
    Layer layers[most_layers];
    u32 layer_count;
    bool by_parity;

    Accessor solid;  ///< Empty if the layers say all.
    bool has_seal;

    [[nodiscard]] VX_HOST_DEVICE Probe probe(Real3 world) const {
        Real3 at = (world - origin) * per_unit;
        // From farther than this, the same triangle is nearest as far as float can tell.
        constexpr double farthest = 0x1p50;
        if (largest(magnitudes(at)) > farthest)
            at = (world - origin) / largest(magnitudes(world - origin)) * farthest;
        const Real3 held = lower(upper(at, Real3{0, 0, 0}), side.as<double>() - 1.0);
        const Real3 anchor{rint(held.x), rint(held.y), rint(held.z)};
        return {world, anchor.as<i32>(), (at - anchor).as<float>()};
    }

    [[nodiscard]] VX_HOST_DEVICE Real3 world(Point point) const {
        return origin + point.as<double>() * unit;
    }

    /// Without the snapping, if it is one of the mesh's own.
    [[nodiscard]] VX_HOST_DEVICE Vector<Real3> corners_of(const BvhLeaf& leaf) const {
        if (leaf.number >= source.triangle_count)
            return {world(leaf.triangle.a), world(leaf.triangle.b), world(leaf.triangle.c)};
        return {source.corner(leaf.number, 0), source.corner(leaf.number, 1),
                source.corner(leaf.number, 2)};
    }

    [[nodiscard]] VX_HOST_DEVICE bool contains(const Probe& point) const {
        // As a loop, a kernel has one copy of the layers' traversals.
        Probe at = point;
        VX_NO_UNROLL
        for (bool is_first = true;; is_first = false) {
            const bool is_held = is_in_layers(at);
            if (!is_first) return !is_held;
            if (is_held || solid.count == 0) return is_held;
            const Point low = (point.anchor - (1 << (voxel_shift - 1))) >> voxel_shift;
            const u32 set = set_around(low);
            if (set == 0xFF && is_far_from_boundary(point)) return true;
            // It is sealed in if it sees a centre that only the seal sets.
            if (!has_seal || !find_visible_centre(point.anchor, low, set, at)) return false;
        }
    }

    /// The position of its leaf, or `no_link` if none is within `reach` units.
    [[nodiscard]] VX_HOST_DEVICE u32 nearest(const BoxBvh& bvh, const Probe& point,
                                             float reach = 0x1p60F) const {
        float best = reach * reach;
        u32 found = no_link;
        search_nearest_first(
            bvh, any_effort,
            [&](const Range& box, u32 link) {
                const Float3 low = point.way_to(box.low);
                const Float3 foot =
                    bvh.leaves != boundary.leaves
                        ? Float3{0, 0, 0}
                        : slabs[link < leaf_link ? link : link - leaf_link + (bvh.count - 1)].foot(
                              low);
                const Float3 gap =
                    upper(upper(low - foot, foot - point.way_to(box.high)), Float3{0, 0, 0});
                return fused_dot(gap, gap) + fused_dot(foot, foot);
            },
            [&] { return best; },
            [&](u32 position) {
                const float squared = squared_distance(bvh.leaves[position].triangle, point);
                if (squared >= best) return;
                best = squared;
                found = position;
            });
        return found;
    }

private:
    /// The normal is exact before it is rounded, so slivers are measured as well as any.
    VX_HOST_DEVICE static float squared_distance(const Triangle& triangle, const Probe& point) {
        const Float3 normal = triangle.normal<i32, i64>().as<float>() * 0x1p-40F;
        bool is_over = true;
        float squared = HUGE_VALF;
        const auto try_edge = [&](Point start, Point end) {
            const Float3 from = point.way_to(start);
            const Float3 edge = between(start, end);
            if (fused_dot(normal, cross(from, edge)) > 0) return;
            is_over = false;
            const float share = -fused_dot(from, edge) / greatest(fused_dot(edge, edge), 1.0F);
            const Float3 way = from + edge * clamped(share, 0.0F, 1.0F);
            squared = least(squared, fused_dot(way, way));
        };
        try_edge(triangle.a, triangle.b);
        try_edge(triangle.b, triangle.c);
        try_edge(triangle.c, triangle.a);
        if (!is_over) return squared;
        const float height = fused_dot(normal, point.way_to(triangle.a));
        return height * height / fused_dot(normal, normal);
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_in_layers(const Probe& point) const {
        i32 wholes[most_layers] = {};
        VX_NO_UNROLL
        for (u32 part = 0; part < 2; ++part) {
            const u32 first = part == 0 ? 0 : source.triangle_count;
            const Point at = point.anchor;
            (part == 0 ? own : caps)
                .walk(
                    [&](const BoxNode& node) {
                        const Range& box = node.box;
                        return box.low.x <= at.x && at.x < box.high.x && box.low.y <= at.y &&
                               at.y < box.high.y && box.low.z <= at.z;
                    },
                    [&](BvhLeaf leaf) {
                        leaf.number += first;
                        const i32 step = step_below(leaf, point);
                        VX_UNROLL
                        for (u32 i = 0; i < most_layers; ++i) {
                            if (step == 0 || i >= layer_count) continue;
                            const i32 weight =
                                layers[i].weights.of(leaf.number, source.triangle_count);
                            wholes[i] = by_parity ? wholes[i] ^ weight : wholes[i] + step * weight;
                        }
                        return false;
                    });
        }
        if (by_parity) return (wholes[0] & (wholes[0] - 1)) != 0;
        VX_NO_UNROLL
        for (u32 i = 0; i < layer_count; ++i) {
            const WindingField& field = layers[i].field;
            const auto whole = static_cast<float>(i == 0 ? wholes[0] : wholes[1]);
            if (field.depth(whole + rest_of_winding(field, point.anchor)) >= 0) return true;
        }
        return false;
    }

    /// How the triangle changes the winding number on the way up to the point.
    [[nodiscard]] VX_HOST_DEVICE i32 step_below(const BvhLeaf& leaf, const Probe& point) const {
        const Triangle& triangle = leaf.triangle;
        if (!is_on_line(triangle, point.anchor)) return 0;
        const Vector<i64> normal = triangle.normal();
        const i32 up = normal.z > 0 ? 1 : -1;
        double height = dot(normal.as<double>(), (point.anchor - triangle.a).as<double>());
        if (magnitude(height) < 2 * sum(magnitudes(normal.as<double>())) &&
            length(point.rest) < 1) {
            const auto [a, b, c] = corners_of(leaf);
            height = dot(cross(b - a, c - a), point.world - a);
        }
        return (height != 0 ? height * up > 0 : nudge_raises(normal * i64{up})) ? -up : 0;
    }

    VX_HOST_DEVICE static float rest_of_winding(const WindingField& field, Point point) {
        if (field.bvh.count == 0) return 0;
        Tolerance tolerance = WindingField::rough();
        VX_NO_UNROLL
        for (u32 round = 0;; ++round) {
            const WindingField::Estimate found = field.at(point, tolerance, Sharers{}, any_effort);
            if (round == 2 || found.error < field.margin(found.value)) return found.value;
            tolerance = Tolerance::of(tolerance.flaw / 32);
        }
    }

    [[nodiscard]] VX_HOST_DEVICE u32 set_around(Point low) const {
        CachedAccessor cached(solid);
        u32 set = 0;
        VX_NO_UNROLL
        for (u32 corner = 0; corner < 8; ++corner)
            set |= cached.contains(low + corner_of(corner)) ? 1U << corner : 0;
        return set;
    }

    /// So is the gap between two parts that touch.
    [[nodiscard]] VX_HOST_DEVICE bool is_far_from_boundary(const Probe& point) const {
        return nearest(boundary, point, static_cast<float>(1 << voxel_shift)) == no_link;
    }

    VX_HOST_DEVICE bool find_visible_centre(Point from, Point low, u32 set, Probe& found) const {
        for (; set != 0; set &= set - 1) {
            const Point centre =
                ((low + corner_of(lowest_bit(set))) * 2 + 1) * (1 << (voxel_shift - 1));
            if (Ray(from, between(from, centre), 1).is_blocked(own)) continue;
            found = {world(centre), centre, {0, 0, 0}};
            return true;
        }
        return false;
    }
};

}  // namespace voxelize
