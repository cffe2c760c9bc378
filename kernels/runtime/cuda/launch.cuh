// The one kernel, and the one launch: 8x8x8 blocks in a 3D grid.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "runtime/cuda/check.cuh"
#include "runtime/cuda/launch_shape.hpp"
#include "runtime/queue.hpp"
#include "runtime/step.hpp"

namespace voxelize::cuda {

/// A multiprocessor has threads for a third block from compute capability 8.0 on.
#if __CUDA_ARCH__ >= 800
inline constexpr int more_blocks_at_once = 3;
#else
inline constexpr int more_blocks_at_once = usual_blocks_at_once;
#endif

/// A step may change it, to have more threads or more registers for each.
template <class Step>
inline constexpr int blocks_at_once = usual_blocks_at_once;

/// Such a step keeps its tallies in shared memory. Spilled, each change would go to the L2 cache.
template <class Step>
inline constexpr bool is_short_of_registers = false;

/// Every thread calls it, last of all. Its fences slow down all of a kernel's atomics, so only
/// kernels that need it have it.
__device__ __forceinline__ void publish(const Publication& what, Dim3 grid, Dim3 thread) {
    const auto own = static_cast<u32>(flat_index(grid, {0, 0, 0}, thread));
    const auto others = static_cast<u32>(thread_count(grid) / block_threads - 1);
    __syncthreads();
    bool is_last = false;
    if (own == 0) {
        __threadfence();
        is_last = others == 0 || atomicInc(what.finished_blocks, others) == others;
        __threadfence();
    }
    if (__syncthreads_or(is_last ? 1 : 0) == 0 || own >= what.count) return;
    what.stamped[own] = u64{what.stamp} << 32 | atomic_load(&what.words[own]);
    if (what.clears_words) what.words[own] = 0;
}

template <class Step, class... AtEnd>
__global__ void __launch_bounds__(block_threads, blocks_at_once<Step>)
    kernel(u64 count, const __grid_constant__ Step step, AtEnd... at_end) {
#if __CUDA_ARCH__ >= 900
    // The next kernel may be set up now, and this one waits until the last has ended.
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
#endif
    if constexpr (SizesItself<Step>) count = step.size();
    const Dim3 grid{gridDim.x, gridDim.y, gridDim.z};
    const Dim3 block{blockIdx.x, blockIdx.y, blockIdx.z};
    const Dim3 thread{threadIdx.x, threadIdx.y, threadIdx.z};
    const bool is_dealt = count < thread_count(grid) && (SizesItself<Step> || Tallies<Step>);
    const u64 first = is_dealt ? dealt_index(grid, block, thread) : flat_index(grid, block, thread);
    if constexpr (Tallies<Step>) {
        using Tally = typename Step::Tally;
        using Reduce = cub::BlockReduce<Tally, block_side, cub::BLOCK_REDUCE_WARP_REDUCTIONS,
                                        block_side, block_side>;
        __shared__ typename Reduce::TempStorage storage;
        Tally tally{};
        if constexpr (is_short_of_registers<Step>) {
            __shared__ Tally tallies[block_threads];
            Tally& own = tallies[flat_index(grid, {0, 0, 0}, thread)] = {};
            for_each_index(grid, first, count, [&](u64 index) { step(index, own); });
            tally = own;
        } else {
            for_each_index(grid, first, count, [&](u64 index) { step(index, tally); });
        }
        tally = Reduce(storage).Reduce(tally, [](Tally a, const Tally& b) {
            a.merge(b);
            return a;
        });
        if (thread == Dim3{0, 0, 0}) step.commit(tally);
    } else {
        for_each_index(grid, first, count, [&](u64 index) { step(index); });
    }
    (publish(at_end, grid, thread), ...);
}

template <class Step, class... AtEnd>
void launch(const Queue& queue, u64 count, const Step& step, const AtEnd&... at_end) {
    // Blocks that stay and loop commit fewer tallies, and need not know the count.
    const u64 resident = u64{queue.resident_blocks} * block_threads;
    const bool stays =
        SizesItself<Step> || (Tallies<Step> && count > resident / usual_blocks_at_once);
    const u64 threads = stays ? resident : count;
    const Dim3 grid = grid_for(greatest<u64>(threads, sizeof...(at_end)));
    if (grid.x == 0) return;
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{.gridDim = dim3(grid.x, grid.y, grid.z),
                                    .blockDim = dim3(block_side, block_side, block_side),
                                    .dynamicSmemBytes = 0,
                                    .stream = queue.stream,
                                    .attrs = &early,
                                    .numAttrs = queue.starts_early ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, kernel<Step, AtEnd...>, count, step, at_end...),
          "launching a kernel");
}

}  // namespace voxelize::cuda

#define VX_KERNEL(...) template void cuda::launch(const cuda::Queue&, u64, const __VA_ARGS__&)
#define VX_PUBLISHING_KERNEL(...)                                           \
    template void cuda::launch(const cuda::Queue&, u64, const __VA_ARGS__&, \
                               const cuda::Publication&)
