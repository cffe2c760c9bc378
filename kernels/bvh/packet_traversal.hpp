// Packet traversal: the threads of a warp go through a BVH together. Each function gives `visit`
// the leaves below the nodes that `opens` picks.
#pragma once

#include "bvh/bvh.hpp"
#include "geometry/warp.hpp"

#ifdef __CUDA_ARCH__

namespace voxelize {

/// The warp takes one way that covers those of all its threads, so each node is one load for all.
/// That pays if their points are neighbours. It returns false if it gave up, after about 25 ms.
template <class Node, class Opens, class Visit>
__device__ __forceinline__ bool walk_in_step(const Bvh<Node>& bvh, Opens opens, Visit visit) {
    const u32 company = __activemask();
    for (u32 link = bvh.root(), own = link, leaves_left = 16'384; link != no_link;) {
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

/// A whole warp shares one walk. Each thread has the stretch from `link` up to `stop`, and when it
/// opens a node it gives what follows that to a thread that has none.
template <class Node, class Opens, class Visit>
__device__ __forceinline__ void share_walk(const Bvh<Node>& bvh, Opens opens, Visit visit) {
    const u32 lane = thread_in_block() % 32;
    const u32 earlier = (1U << lane) - 1;
    for (u32 link = lane == 0 ? bvh.root() : no_link, stop = no_link;;) {
        const bool is_at_node = link != stop && link < leaf_link;
        const bool is_at_leaf = link != stop && link >= leaf_link;
        const i32 at_nodes = __popc(__ballot_sync(whole_warp, is_at_node));
        const i32 at_leaves = __popc(__ballot_sync(whole_warp, is_at_leaf));
        if (at_nodes + at_leaves == 0) return;
        // A leaf takes longer than a node, so it waits for others.
        if (at_leaves > at_nodes) {
            if (is_at_leaf) {
                const BvhLeaf leaf = bvh.leaves[link - leaf_link];
                visit(leaf);
                link = leaf.next;
            }
            continue;
        }
        u32 rest = stop;
        if (is_at_node) {
            const Node node = bvh.nodes[link];
            const bool is_opened = opens(node);
            link = is_opened ? node.down : node.next;
            if (is_opened) rest = node.next;
        }
        const u32 givers = __ballot_sync(whole_warp, rest != stop);
        const u32 takers = __ballot_sync(whole_warp, link == stop);
        if (givers == 0 || takers == 0) continue;
        const i32 turn = __popc(takers & earlier);
        u32 giver = 0;
        VX_UNROLL
        for (u32 step = 16; step > 0; step /= 2)
            giver += __popc(givers & ((1U << (giver + step)) - 1)) <= turn ? step : 0;
        const u32 given_link = __shfl_sync(whole_warp, rest, static_cast<i32>(giver));
        const u32 given_stop = __shfl_sync(whole_warp, stop, static_cast<i32>(giver));
        if (link == stop && turn < __popc(givers)) {
            link = given_link;
            stop = given_stop;
        } else if (rest != stop && __popc(givers & earlier) < __popc(takers)) {
            stop = rest;
        }
    }
}

}  // namespace voxelize

#endif
