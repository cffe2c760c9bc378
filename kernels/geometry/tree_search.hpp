// Walks over a tree of boxes. A warp's threads each descend to a leaf, and then visit theirs
// together.
#pragma once

#include "geometry/tree.hpp"

namespace voxelize {

inline constexpr u32 any_effort = ~0U;

/// Calls `visit(position)` for the leaves whose boxes are within `reach()` by `distance(box,
/// link)`, the nearer child first. The reach may shrink on the way. It gives up, and returns false,
/// once it has opened `effort` nodes.
template <class Distance, class Reach, class Visit>
VX_HOST_DEVICE bool search_nearest_first(const DistanceTree& tree, u32 effort, Distance distance,
                                         Reach reach, Visit visit) {
    struct alignas(8) Pending {
        u32 link;  ///< To a leaf, or to a node's first child.
        u32 distance : 31;
        u32 is_leaf : 1;

        [[nodiscard]] VX_HOST_DEVICE bool is_within(float reach) const {
            return distance <= bits_as<u32>(reach);
        }
    };
    const auto look_at = [&](u32 link, u32& next) {
        const BoxNode node = tree.at(link);
        next = node.next;
        const bool is_leaf = link >= leaf_link;
        return Pending{is_leaf ? link - leaf_link : node.down,
                       bits_as<u32>(distance(node.box, link)), is_leaf};
    };
    Pending pending[max_tree_depth];
    u32 waiting = 0;
    u32 next = 0;
    for (Pending now = look_at(tree.root(), next);;) {
        for (const float within = reach(); !now.is_within(within) || now.is_leaf == 0;) {
            if (!now.is_within(within)) {
                if (waiting == 0) return true;
                now = pending[--waiting];
                continue;
            }
            if (effort-- == 0) return false;
            const Pending first = look_at(now.link, next);
            const Pending second = look_at(next, next);
            const bool is_first_nearer = first.distance <= second.distance;
            now = is_first_nearer ? first : second;
            const Pending later = is_first_nearer ? second : first;
            if (later.is_within(within)) pending[waiting++] = later;
        }
        visit(now.link);
        if (waiting == 0) return true;
        now = pending[--waiting];
    }
}

/// Calls `visit(position)` for the leaves that `wants(box, link)` leads to. It gives up, and
/// returns false, when that does or once it has looked at `effort` boxes.
template <class Wants, class Visit>
VX_HOST_DEVICE bool search_wanted(const DistanceTree& tree, u32 effort, Wants wants, Visit visit) {
    for (u32 link = tree.root();;) {
        u32 found = no_link;
        while (link != no_link && found == no_link) {
            if (effort-- == 0) return false;
            const BoxNode node = tree.at(link);
            const bool is_wanted = wants(node.box, link);
            if (is_wanted && link >= leaf_link) found = link - leaf_link;
            link = is_wanted && link < leaf_link ? node.down : node.next;
        }
        if (found == no_link) return true;
        if (!visit(found)) return false;
    }
}

/// The same for all the wanted leaves from `begin` up to `end`. A first child has the number of its
/// last leaf, and a second child that of its first.
template <class Wants, class Visit>
VX_HOST_DEVICE void search_among(const DistanceTree& tree, u32 begin, u32 end, Wants wants,
                                 Visit visit) {
    const auto number = [](u32 link) { return link & ~leaf_link; };
    for (u32 link = tree.root();;) {
        u32 found = no_link;
        while (link != no_link && found == no_link) {
            const BoxNode node = tree.at(link);
            const bool is_wanted = wants(node.box, link);
            if (is_wanted && link < leaf_link) {
                link = number(node.down) >= begin ? node.down : tree.at(node.down).next;
                continue;
            }
            if (is_wanted) found = number(link);
            link = number(node.next) < end ? node.next : no_link;
        }
        if (found == no_link) return;
        visit(found);
    }
}

}  // namespace voxelize
