// A binary tree over triangles, and the search for the nearest one.
#pragma once

#include "geometry/nearest_point.hpp"

namespace voxelize {

/// A link is a node's index, or a leaf's with this bit.
inline constexpr u32 leaf_link = 1U << 31;
inline constexpr u32 no_link = ~0U;

inline constexpr u32 any_effort = ~0U;

/// Each level takes at least one more bit of a 64-bit key and its 32-bit place.
inline constexpr u32 max_tree_depth = 96;

struct alignas(16) TreeLeaf {
    Triangle triangle;
    u32 number;  ///< In the mesh.
    i32 weight;
    u32 next;
};

/// A node has the links `down`, to its first child, and `next`, to what follows all that is below
/// it. So a walk needs no stack, and a first child's `next` is the second child.
template <class Node>
struct Tree {
    const Node* nodes = nullptr;
    const TreeLeaf* leaves = nullptr;
    u32 count = 0;  ///< Of leaves.

    [[nodiscard]] VX_HOST_DEVICE u32 root() const {
        return count > 1 ? 0 : count == 1 ? leaf_link : no_link;
    }

    /// Goes below the nodes that `opens` picks, until `stops_at` picks a leaf, and tells if it did.
    /// It stops too once it has taken `effort` steps.
    template <class Opens, class StopsAt>
    VX_HOST_DEVICE bool walk(Opens opens, StopsAt stops_at, u32 effort = any_effort) const {
        for (u32 link = root(); link != no_link; --effort) {
            if (effort == 0) return true;
            if (link < leaf_link) {
                const Node node = nodes[link];
                link = opens(node) ? node.down : node.next;
            } else {
                const TreeLeaf leaf = leaves[link - leaf_link];
                if (stops_at(leaf)) return true;
                link = leaf.next;
            }
        }
        return false;
    }

    /// The same, but leaves wait until there are `Batch` of them. A warp's threads then do the same
    /// kind of work at the same time. Only nodes take `effort`.
    template <u32 Batch, class Opens, class StopsAt>
    VX_HOST_DEVICE bool walk_in_batches(Opens opens, StopsAt stops_at,
                                        u32 effort = any_effort) const {
        u32 waiting[Batch];
        for (u32 link = root(); link != no_link;) {
            u32 found = 0;
            while (link != no_link && found < Batch) {
                if (link < leaf_link) {
                    if (effort-- == 0) return true;
                    const Node node = nodes[link];
                    link = opens(node) ? node.down : node.next;
                }
                if (link >= leaf_link && link != no_link) {
                    waiting[found++] = link - leaf_link;
                    link = leaves[link - leaf_link].next;
                }
            }
            VX_NO_UNROLL
            for (u32 i = 0; i < found; ++i) {
                const TreeLeaf leaf = leaves[waiting[i]];
                if (stops_at(leaf)) return true;
            }
        }
        return false;
    }
};

struct alignas(16) BoxNode {
    Range box;
    u32 down, next;

    VX_HOST_DEVICE static BoxNode of(const TreeLeaf& leaf) {
        return {leaf.triangle.bounds(), 0, 0};
    }

    /// The node above two, with the `count` leaves below it.
    VX_HOST_DEVICE static BoxNode above(const BoxNode& a, const BoxNode& b,
                                        const TreeLeaf* /*leaves*/, u32 /*count*/) {
        return {{lower(a.box.low, b.box.low), upper(a.box.high, b.box.high)}, 0, 0};
    }
};

using BoxTree = Tree<BoxNode>;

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
    u32 position;             ///< In the tree's own order.
};

struct DistanceTree : BoxTree {
    /// The nearest triangle within `limit` units. A good `guess` of its position saves time.
    [[nodiscard]] VX_HOST_DEVICE NearestTriangle nearest(Point point, double limit,
                                                         u32 guess = 0) const {
        NearestTriangle best{limit * limit, 0, guess};
        try_triangle(guess, point, best);
        u32 pending[max_tree_depth];
        u32 waiting = 0;
        pending[waiting++] = root();
        while (waiting > 0) {
            const u32 link = pending[--waiting];
            const BoxNode node = at(link);
            if (is_beyond(node.box, point, best)) continue;
            if (link >= leaf_link) {
                try_triangle(link - leaf_link, point, best);
                continue;
            }
            const BoxNode first = at(node.down);
            const bool first_is_nearer =
                squared_gap(first.box, point) <= squared_gap(at(first.next).box, point);
            pending[waiting++] = first_is_nearer ? first.next : node.down;
            pending[waiting++] = first_is_nearer ? node.down : first.next;
        }
        return best;
    }

    /// A node, or a leaf as one.
    [[nodiscard]] VX_HOST_DEVICE BoxNode at(u32 link) const {
        if (link < leaf_link) return nodes[link];
        const TreeLeaf leaf = leaves[link - leaf_link];
        return {leaf.triangle.bounds(), no_link, leaf.next};
    }

private:
    /// The slack keeps every triangle that could tie.
    VX_HOST_DEVICE static bool is_beyond(const Range& box, Point point,
                                         const NearestTriangle& best) {
        return squared_gap(box, point) >
               static_cast<float>(best.squared_distance) * 1.00001F + 0.001F;
    }

    VX_HOST_DEVICE void try_triangle(u32 position, Point point, NearestTriangle& best) const {
        const TreeLeaf& leaf = leaves[position];
        const double squared = TriangleProbe(leaf.triangle).nearest_to(point).squared_distance;
        if (best.claim == 0 && squared > best.squared_distance) return;
        const u64 claim = claim_of(squared, leaf.number);
        if (claim > best.claim) best = {squared, claim, position};
    }
};

}  // namespace voxelize
