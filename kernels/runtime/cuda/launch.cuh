// The kernels that run a step, alone or for several jobs: 8x8x8 blocks in a 3D grid.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "runtime/cuda/check.cuh"
#include "runtime/cuda/launch_shape.hpp"
#include "runtime/job_queues.hpp"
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

__device__ __forceinline__ void follow_last_kernel() {
#if __CUDA_ARCH__ >= 900
    // The next kernel may be set up now, and this one waits until the last has ended.
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
#endif
}

template <class Step>
__device__ __forceinline__ void run_block(u64 count, const Step& step, Dim3 grid, Dim3 block) {
    if constexpr (SizesItself<Step>) count = step.size();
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
}

template <class Step, class... AtEnd>
__global__ void __launch_bounds__(block_threads, blocks_at_once<Step>)
    kernel(u64 count, const __grid_constant__ Step step, AtEnd... at_end) {
    follow_last_kernel();
    const Dim3 grid{gridDim.x, gridDim.y, gridDim.z};
    run_block(count, step, grid, {blockIdx.x, blockIdx.y, blockIdx.z});
    (publish(at_end, grid, {threadIdx.x, threadIdx.y, threadIdx.z}), ...);
}

/// Each seat's blocks run as a grid of their own would.
template <class Step>
__global__ void __launch_bounds__(block_threads, blocks_at_once<Step>)
    shared_kernel(SharedLaunch launch) {
    follow_last_kernel();
    const u64 flat =
        flat_index({gridDim.x, gridDim.y, gridDim.z}, {blockIdx.x, blockIdx.y, blockIdx.z},
                   {threadIdx.x, threadIdx.y, threadIdx.z});
    const auto block = static_cast<u32>(flat / block_threads);
    if (block / launch.blocks_each >= launch.seat_count) return;
    const Seat seat = launch.seats[block / launch.blocks_each];
    __shared__ uint4 step[(sizeof(Step) + 15) / 16];
    if (const u64 own = flat % block_threads; own < sizeof step / 16)
        step[own] = reinterpret_cast<const uint4*>(launch.script + seat.step)[own];
    __syncthreads();
    run_block(seat.count, *reinterpret_cast<const Step*>(step), {launch.blocks_each, 1, 1},
              {block % launch.blocks_each, 0, 0});
}

template <class... Arguments>
void launch_kernel(const Queue& queue, u64 threads, void (*function)(Arguments...),
                   const Arguments&... arguments) {
    const Dim3 grid = grid_for(threads);
    if (grid.x == 0) return;
    cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{.gridDim = dim3(grid.x, grid.y, grid.z),
                                    .blockDim = dim3(block_side, block_side, block_side),
                                    .dynamicSmemBytes = 0,
                                    .stream = queue.stream,
                                    .attrs = &early,
                                    .numAttrs = queue.starts_early ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, function, arguments...), "launching a kernel");
}

template <class Step>
void launch_shared(const Queue& queue, const SharedLaunch& launch) {
    launch_kernel(queue, u64{launch.seat_count} * launch.blocks_each * block_threads,
                  shared_kernel<Step>, launch);
}

template <class Step>
inline constexpr StepKind kind_of{sizeof(Step), SizesItself<Step>, launch_shared<Step>};

template <class Step, class... AtEnd>
void launch(const Queue& queue, u64 count, const Step& step, const AtEnd&... at_end) {
    if (queue.job_queue != nullptr) return queue.job_queue->add(kind_of<Step>, count, &step);
    // Blocks that stay and loop commit fewer tallies, and need not know the count.
    const u64 resident = u64{queue.resident_blocks} * block_threads;
    const bool stays =
        SizesItself<Step> || (Tallies<Step> && count > resident / usual_blocks_at_once);
    launch_kernel(queue, greatest<u64>(stays ? resident : count, sizeof...(at_end)),
                  kernel<Step, AtEnd...>, count, step, at_end...);
}

}  // namespace voxelize::cuda

#define VX_KERNEL(...) template void cuda::launch(const cuda::Queue&, u64, const __VA_ARGS__&)
#define VX_PUBLISHING_KERNEL(...)                                           \
    template void cuda::launch(const cuda::Queue&, u64, const __VA_ARGS__&, \
                               const cuda::Publication&)
