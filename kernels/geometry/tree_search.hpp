// A walk over a tree that takes the nearer child first.
#pragma once

#include "geometry/tree.hpp"

namespace voxelize {

/// Calls `visit(position)` for the leaves whose boxes are within `reach()` by `distance(box)`. The
/// reach may shrink on the way.
template <class Distance, class Reach, class Visit>
VX_HOST_DEVICE void search_nearest_first(const DistanceTree& tree, Distance distance, Reach reach,
                                         Visit visit) {
    struct Pending {
        u32 link;  ///< To a leaf, or to a node's first child.
        float distance;
        bool is_leaf;
    };
    const auto look_at = [&](u32 link, u32& next) {
        const BoxNode node = tree.at(link);
        next = node.next;
        const bool is_leaf = link >= leaf_link;
        return Pending{is_leaf ? link - leaf_link : node.down, distance(node.box), is_leaf};
    };
    Pending pending[max_tree_depth];
    u32 waiting = 0;
    u32 next = 0;
    for (Pending now = look_at(tree.root(), next);;) {
        // A warp's threads each descend to a leaf, and then measure theirs together.
        while (now.distance > reach() || !now.is_leaf) {
            if (now.distance > reach()) {
                if (waiting == 0) return;
                now = pending[--waiting];
                continue;
            }
            const Pending first = look_at(now.link, next);
            const Pending second = look_at(next, next);
            const bool is_first_nearer = first.distance <= second.distance;
            now = is_first_nearer ? first : second;
            const Pending later = is_first_nearer ? second : first;
            if (later.distance <= reach()) pending[waiting++] = later;
        }
        visit(now.link);
        if (waiting == 0) return;
        now = pending[--waiting];
    }
}

/// Calls `visit(position)`, until it returns false, for the leaves whose boxes are wanted.
template <class Wants, class Visit>
VX_HOST_DEVICE void search_wanted(const DistanceTree& tree, Wants wants, Visit visit) {
    for (u32 link = tree.root();;) {
        u32 found = no_link;
        while (link != no_link && found == no_link) {
            const BoxNode node = tree.at(link);
            const bool is_wanted = wants(node.box);
            if (is_wanted && link >= leaf_link) found = link - leaf_link;
            link = is_wanted && link < leaf_link ? node.down : node.next;
        }
        if (found == no_link || !visit(found)) return;
    }
}

}  // namespace voxelize
