// The index arithmetic of every launch, as plain functions that tests call on the host.
#pragma once

#include "geometry/vector.hpp"

namespace voxelize::cuda {

inline constexpr u32 warp_threads = 32;
inline constexpr u32 block_side = 8;
inline constexpr u32 block_threads = block_side * block_side * block_side;

/// How many blocks fit on a multiprocessor at once, which leaves a thread 64 registers.
inline constexpr int usual_blocks_at_once = 2;

using Dim3 = Vector<u32>;

/// CUDA's limits on the blocks of a grid.
inline constexpr Dim3 max_grid{0x7FFF'FFFF, 65'535, 65'535};

constexpr u64 divided_up(u64 count, u64 group) {
    return count / group + (count % group != 0 ? 1 : 0);
}

/// A grid with at least `threads` threads, or the largest there is. It has no blocks for none.
constexpr Dim3 grid_for(u64 threads, Dim3 limits = max_grid) {
    const u64 blocks = divided_up(threads, block_threads);
    if (blocks == 0) return {0, 0, 0};
    const u64 z = least<u64>(divided_up(blocks, u64{limits.x} * limits.y), limits.z);
    const u64 y = least<u64>(divided_up(divided_up(blocks, z), limits.x), limits.y);
    const u64 x = least<u64>(divided_up(blocks, y * z), limits.x);
    return {static_cast<u32>(x), static_cast<u32>(y), static_cast<u32>(z)};
}

/// Blocks take consecutive runs of 512 indices, so over bricks a block is a brick.
VX_SHARED u64 flat_index(Dim3 grid, Dim3 block, Dim3 thread) {
    const u64 block_number = (u64{block.z} * grid.y + block.y) * grid.x + block.x;
    return block_number * block_threads + (thread.z * block_side + thread.y) * block_side +
           thread.x;
}

VX_SHARED u64 thread_count(Dim3 grid) { return u64{grid.x} * grid.y * grid.z * block_threads; }

/// The same if the blocks take warps in turn, which spreads a few of them over the whole GPU.
VX_SHARED u64 dealt_index(Dim3 grid, Dim3 block, Dim3 thread) {
    const u64 flat = flat_index(grid, block, thread);
    const u64 warp = flat % block_threads / warp_threads;
    return (warp * (thread_count(grid) / block_threads) + flat / block_threads) * warp_threads +
           flat % warp_threads;
}

/// Visits the share of the indices below `count` of the thread that starts at `first`. A warp's
/// threads wait for one another after each, or one that parted at an atomic would stay parted.
template <class Visit>
VX_SHARED void for_each_index(Dim3 grid, u64 first, u64 count, Visit visit) {
    for (u64 index = first; index / warp_threads * warp_threads < count;
         index += thread_count(grid)) {
        if (index < count) visit(index);
#ifdef __CUDA_ARCH__
        __syncwarp();
#endif
    }
}

}  // namespace voxelize::cuda
