// Traversals of a BVH of boxes, which take their query as callbacks. Each is one flat loop, so that
// the threads of a warp do not diverge.
#pragma once

#include "bvh/bvh.hpp"

namespace voxelize {

/// Calls `visit(position)` for the leaves whose boxes are within `reach()` by `distance(box,
/// link)`, the nearer child first. The reach may shrink on the way. It gives up, and returns false,
/// once it has taken `effort` steps.
template <class Distance, class Reach, class Visit>
VX_HOST_DEVICE bool search_nearest_first(const BoxBvh& bvh, u32 effort, Distance distance,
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
        const BoxNode node = bvh.at(link);
        next = node.next;
        const bool is_leaf = link >= leaf_link;
        return Pending{is_leaf ? link - leaf_link : node.down,
                       bits_as<u32>(distance(node.box, link)), is_leaf};
    };
    Pending pending[max_bvh_depth];
    u32 waiting = 0;
    u32 next = 0;
    Pending now = look_at(bvh.root(), next);
    bool is_open = now.is_within(reach());
    for (; is_open && effort != 0; --effort) {
        if (now.is_leaf == 0) {
            const Pending first = look_at(now.link, next);
            const Pending second = look_at(next, next);
            const bool is_first_nearer = first.distance <= second.distance;
            now = is_first_nearer ? first : second;
            const Pending later = is_first_nearer ? second : first;
            if (later.is_within(reach())) pending[waiting++] = later;
            is_open = now.is_within(reach());
        }
        if (is_open && now.is_leaf != 0) {
            visit(now.link);
            is_open = false;
        }
        for (const float within = reach(); !is_open && waiting != 0;) {
            now = pending[--waiting];
            is_open = now.is_within(within);
        }
    }
    return !is_open;
}

/// Calls `visit(position)` for the leaves that `wants(box, link)` leads to. It gives up, and
/// returns false, when that does or once it has looked at `effort` boxes. Nodes, leaves and visits
/// each wait for their turn, so that a warp's threads do one kind of work at a time.
template <class Wants, class Visit>
VX_HOST_DEVICE bool search_wanted(const BoxBvh& bvh, u32 effort, Wants wants, Visit visit) {
    constexpr u32 at_once = 32;
    u32 link = bvh.root();
    bool goes_on = true;
    while (link != no_link && effort != 0 && goes_on) {
        u32 found[at_once];
        u32 count = 0;
        for (; link != no_link && count < at_once && effort != 0; --effort) {
            if (link >= leaf_link) {
                found[count++] = link;
                link = bvh.leaves[link - leaf_link].next;
            } else {
                const BoxNode node = bvh.nodes[link];
                link = wants(node.box, link) ? node.down : node.next;
            }
        }
        u32 wanted = 0;
        VX_NO_UNROLL
        for (u32 i = 0; i < count; ++i)
            wanted |= wants(bvh.at(found[i]).box, found[i]) ? 1U << i : 0;
        for (; wanted != 0 && goes_on; wanted &= wanted - 1)
            goes_on = visit(found[lowest_bit(wanted)] - leaf_link);
    }
    return goes_on && link == no_link;
}

/// The same for all the wanted leaves from `begin` up to `end`. A first child has the number of its
/// last leaf, and a second child that of its first.
template <class Wants, class Visit>
VX_HOST_DEVICE void search_among(const BoxBvh& bvh, u32 begin, u32 end, Wants wants, Visit visit) {
    const auto number = [](u32 link) { return link & ~leaf_link; };
    for (u32 link = bvh.root();;) {
        u32 found = no_link;
        while (link != no_link && found == no_link) {
            const BoxNode node = bvh.at(link);
            const bool is_wanted = wants(node.box, link);
            if (is_wanted && link < leaf_link) {
                link = number(node.down) >= begin ? node.down : bvh.at(node.down).next;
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
