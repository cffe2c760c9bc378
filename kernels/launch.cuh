// The one kernel, and the one launch: 8x8x8 blocks in a 3D grid.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "check.cuh"
#include "launch_shape.hpp"
#include "queue.hpp"
#include "steps/step.hpp"

namespace voxelize::cuda {

/// A step that needs more registers may lower it.
template <class Step>
inline constexpr int blocks_at_once = usual_blocks_at_once;

template <class Step>
__global__ void __launch_bounds__(block_threads, blocks_at_once<Step>)
    kernel(u64 count, const __grid_constant__ Step step) {
    if constexpr (SizesItself<Step>) count = step.size();
    const Dim3 grid{gridDim.x, gridDim.y, gridDim.z};
    const Dim3 block{blockIdx.x, blockIdx.y, blockIdx.z};
    const Dim3 thread{threadIdx.x, threadIdx.y, threadIdx.z};
    if constexpr (Tallies<Step>) {
        using Tally = typename Step::Tally;
        using Reduce = cub::BlockReduce<Tally, block_side, cub::BLOCK_REDUCE_WARP_REDUCTIONS,
                                        block_side, block_side>;
        __shared__ typename Reduce::TempStorage storage;
        Tally tally{};
        for_each_index(grid, block, thread, count, [&](u64 index) { step(index, tally); });
        tally = Reduce(storage).Reduce(tally, [](Tally a, const Tally& b) {
            a.merge(b);
            return a;
        });
        if (thread == Dim3{0, 0, 0}) step.commit(tally);
    } else {
        for_each_index(grid, block, thread, count, [&](u64 index) { step(index); });
    }
}

template <class Step>
void launch(const Queue& queue, u64 count, const Step& step) {
    // Blocks that stay and loop commit fewer tallies, and need not know the count.
    const u64 resident = u64{queue.resident_blocks} * block_threads;
    const Dim3 grid = grid_for(SizesItself<Step> ? resident
                               : Tallies<Step>   ? least(count, resident)
                                                 : count);
    if (grid.x == 0) return;
    kernel<<<dim3(grid.x, grid.y, grid.z), dim3(block_side, block_side, block_side), 0,
             queue.stream>>>(count, step);
    check(cudaGetLastError(), "launching a kernel");
}

}  // namespace voxelize::cuda

#define VX_KERNEL(...) template void cuda::launch(const cuda::Queue&, u64, const __VA_ARGS__&)
