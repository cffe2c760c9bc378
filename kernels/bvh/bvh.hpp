// A binary bounding volume hierarchy (BVH) over triangles, with skip links for stackless traversal.
#pragma once

#include "geometry/nearest_point.hpp"

namespace voxelize {

/// A link is a node's index, or a leaf's with this bit.
inline constexpr u32 leaf_link = 1U << 31;
inline constexpr u32 no_link = ~0U;

inline constexpr u32 any_effort = ~0U;

/// Each level takes at least one more bit of a 64-bit key and its 32-bit place.
inline constexpr u32 max_bvh_depth = 96;

struct alignas(16) BvhLeaf {
    Triangle triangle;
    u32 number;  ///< In the mesh.
    i32 weight;
    u32 next;
};

/// A node has the links `down`, to its first child, and `next`, to what follows all that is below
/// it. So a walk needs no stack, and a first child's `next` is the second child.
template <class Node>
struct Bvh {
    const Node* nodes = nullptr;
    const BvhLeaf* leaves = nullptr;
    u32 count = 0;  ///< Of leaves.

    [[nodiscard]] VX_HOST_DEVICE u32 root() const {
        return count > 1 ? 0 : count == 1 ? leaf_link : no_link;
    }

    /// A node, or a leaf as one.
    [[nodiscard]] VX_HOST_DEVICE Node at(u32 link) const {
        if (link < leaf_link) return nodes[link];
        const BvhLeaf leaf = leaves[link - leaf_link];
        return {leaf.triangle.bounds(), no_link, leaf.next};
    }

    /// Goes below the nodes that `opens` picks, until `stops_at` picks a leaf, and tells if it did.
    /// It stops too once it has taken `effort` steps.
    template <class Opens, class StopsAt>
    VX_HOST_DEVICE bool walk(Opens opens, StopsAt stops_at, u32 effort = any_effort) const {
        // With an exit in either branch, a warp's threads would part there and not meet again.
        u32 link = root();
        for (; link != no_link && effort != 0; --effort) {
            if (link < leaf_link) {
                const Node node = nodes[link];
                link = opens(node) ? node.down : node.next;
            } else {
                const BvhLeaf leaf = leaves[link - leaf_link];
                const bool stops = stops_at(leaf);
                link = stops ? link : leaf.next;
                effort = stops ? 1 : effort;
            }
        }
        return link != no_link;
    }
};

struct alignas(16) BoxNode {
    Range box;
    u32 down, next;

    VX_HOST_DEVICE static BoxNode of(const BvhLeaf& leaf) { return {leaf.triangle.bounds(), 0, 0}; }

    /// The node above two, with the `count` leaves below it.
    VX_HOST_DEVICE static BoxNode above(const BoxNode& a, const BoxNode& b,
                                        const BvhLeaf* /*leaves*/, u32 /*count*/) {
        return {{lower(a.box.low, b.box.low), upper(a.box.high, b.box.high)}, 0, 0};
    }
};

using BoxBvh = Bvh<BoxNode>;

VX_HOST_DEVICE Float3 between(Point from, Point to) {
    return difference<i32>(to, from).as<float>();
}

VX_HOST_DEVICE float squared_gap(const Range& box, Point point) {
    const Float3 gap = (lower(upper(point, box.low), box.high) - point).as<float>();
    return dot(gap, gap);
}

struct NearestTriangle {
    double squared_distance;  ///< In units.
    u64 claim;                ///< 0 if none was found.
    u32 position;             ///< In the BVH's own order.
};

}  // namespace voxelize
