// Packet traversal: the threads of a warp go through a BVH together. Each function gives `visit`
// the leaves below the nodes that `opens` picks.
#pragma once

#include "bvh/bvh.hpp"
#include "geometry/warp.hpp"

namespace voxelize {

#ifdef __CUDA_ARCH__

/// The warp takes one way that covers those of all its threads, so each node is one load for all.
/// That pays if their points are neighbours. It returns false if it gave up.
template <class Node, class Opens, class Visit>
__device__ __forceinline__ bool walk_in_step(const Bvh<Node>& bvh, Opens opens, Visit visit,
                                             u32 most_leaves) {
    const u32 company = __activemask();
    for (u32 link = bvh.root(), own = link, leaves_left = most_leaves; link != no_link;) {
        if (link < leaf_link) {
            const Node node = bvh.nodes[link];
            const bool is_opened = own == link && opens(node);
            if (own == link) own = is_opened ? node.down : node.next;
            link = __any_sync(company, is_opened) != 0 ? node.down : node.next;
        } else {
            if (leaves_left-- == 0) return false;
            const BvhLeaf leaf = bvh.leaves[link - leaf_link];
            if (own == link) {
                visit(leaf);
                own = leaf.next;
            }
            link = leaf.next;
        }
    }
    return true;
}

/// Each of the sharers has the stretch from `link` up to `stop`. When it opens a node, it gives
/// what follows that to its partner of the moment, if that has none.
template <class Node, class Opens, class StopsAt>
__device__ __forceinline__ bool walk_in_shares(const Bvh<Node>& bvh, Sharers sharers, Opens opens,
                                               StopsAt stops_at, u32 effort) {
    const u32 lane = thread_in_block() % 32;
    const u32 team = sharers.lanes();
    __syncwarp(team);
    const u32 company = __activemask();
    u32 link = sharers.leads() ? bvh.root() : no_link;
    u32 stop = no_link;
    u32 steps = 0;
    bool has_stopped = false;
    for (u32 turn = 1;; ++turn) {
        const bool is_at_node = link != stop && link < leaf_link;
        const bool is_at_leaf = link != stop && link >= leaf_link;
        const u32 at_nodes = __ballot_sync(company, is_at_node);
        const u32 at_leaves = __ballot_sync(company, is_at_leaf);
        if ((at_nodes | at_leaves) == 0) break;
        // A leaf takes longer than a node, so it waits for others.
        if (__popc(at_leaves) > __popc(at_nodes)) {
            steps += __popc(at_leaves & team);
            if (is_at_leaf) {
                const BvhLeaf leaf = bvh.leaves[link - leaf_link];
                has_stopped = stops_at(leaf);
                link = leaf.next;
            }
            has_stopped = (__ballot_sync(company, has_stopped) & team) != 0;
        } else {
            steps += __popc(at_nodes & team);
            u32 rest = stop;
            if (is_at_node) {
                const Node node = bvh.nodes[link];
                const bool is_opened = opens(node);
                link = is_opened ? node.down : node.next;
                if (is_opened) rest = node.next;
            }
            const u32 partner = lane ^ (turn & (sharers.count - 1));
            const u32 givers = __ballot_sync(company, rest != stop);
            const u32 takers = __ballot_sync(company, link == stop);
            const u32 given_link = __shfl_sync(company, rest, static_cast<i32>(partner));
            const u32 given_stop = __shfl_sync(company, stop, static_cast<i32>(partner));
            if (link == stop && (givers >> partner & 1) != 0) {
                link = given_link;
                stop = given_stop;
            } else if ((takers >> partner & 1) != 0) {
                stop = rest;
            }
        }
        has_stopped = has_stopped || steps > effort;
        if (has_stopped) link = stop;
    }
    return sharers.any(has_stopped);
}

#endif

/// As `Bvh::walk`, but each node and leaf goes to one of the sharers.
template <class Node, class Opens, class StopsAt>
VX_HOST_DEVICE bool share_walk(const Bvh<Node>& bvh, [[maybe_unused]] Sharers sharers, Opens opens,
                               StopsAt stops_at, u32 effort = any_effort) {
#ifdef __CUDA_ARCH__
    if (sharers.count != 1) return walk_in_shares(bvh, sharers, opens, stops_at, effort);
#endif
    return bvh.walk(opens, stops_at, effort);
}

}  // namespace voxelize
