// The index arithmetic of every launch, as plain functions that tests call on the host.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize::cuda {

inline constexpr u32 warp_threads = 32;
inline constexpr u32 block_side = 8;
inline constexpr u32 block_threads = block_side * block_side * block_side;

/// How many blocks fit on a multiprocessor at once, which leaves a thread 64 registers.
inline constexpr int usual_blocks_at_once = 2;

/// A shared launch has this many times the blocks that fit at once, since jobs differ in their
/// work.
inline constexpr u32 shared_launch_rounds = 6;

using Dim3 = Vector<u32>;

constexpr u64 divided_up(u64 count, u64 group) {
    return count / group + (count % group != 0 ? 1 : 0);
}

/// The y and z of a grid: 2 from 8 blocks on, and doubled while x stays eight times as long, so
/// that few blocks are spare. CUDA allows 65,535.
constexpr u32 grid_side(u64 blocks) {
    if (blocks < 8) return 1;
    u64 side = 2;
    while (side < 32'768 && 64 * side * side * side <= blocks) side *= 2;
    return static_cast<u32>(side);
}

/// A grid with at least `threads` threads. It has no blocks for none.
constexpr Dim3 grid_for(u64 threads) {
    const u64 blocks = divided_up(threads, block_threads);
    const u32 side = grid_side(blocks);
    return {static_cast<u32>(divided_up(blocks, u64{side} * side)), side, side};
}

/// The most blocks, up to `blocks`, that make a grid with none spare.
constexpr u32 whole_grid_within(u32 blocks) {
    return blocks - blocks % (grid_side(blocks) * grid_side(blocks));
}

/// Blocks take consecutive runs of 512 indices, so over bricks a block is a brick.
VX_HOST_DEVICE u64 flat_index(Dim3 grid, Dim3 block, Dim3 thread) {
    const u64 block_number = (u64{block.z} * grid.y + block.y) * grid.x + block.x;
    return block_number * block_threads + (thread.z * block_side + thread.y) * block_side +
           thread.x;
}

VX_HOST_DEVICE u64 thread_count(Dim3 grid) { return u64{grid.x} * grid.y * grid.z * block_threads; }

/// The same if the blocks take warps in turn, which spreads a few of them over the whole GPU.
VX_HOST_DEVICE u64 dealt_index(Dim3 grid, Dim3 block, Dim3 thread) {
    const u64 flat = flat_index(grid, block, thread);
    const u64 warp = flat % block_threads / warp_threads;
    return (warp * (thread_count(grid) / block_threads) + flat / block_threads) * warp_threads +
           flat % warp_threads;
}

/// Visits the share of the indices below `count` of the thread that starts at `first`. A warp's
/// threads wait for one another after each, or one that parted at an atomic would stay parted.
template <class Visit>
VX_HOST_DEVICE void for_each_index(Dim3 grid, u64 first, u64 count, Visit visit) {
    for (u64 index = first; index / warp_threads * warp_threads < count;
         index += thread_count(grid)) {
        if (index < count) visit(index);
#ifdef __CUDA_ARCH__
        __syncwarp();
#endif
    }
}

}  // namespace voxelize::cuda
