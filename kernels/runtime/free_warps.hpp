// Runs a step whose warps differ in their work, so that none waits for a slower one of its block.
#pragma once

#include "runtime/cuda/launch_shape.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

/// Over the threads that fill the GPU. Each warp takes the next indices whenever it is free.
template <class Step>
struct ByFreeWarps {
    Step step;
    u64 count, threads;
    u32* taken;  ///< It wraps round to zero when the last warp is done.

    VX_HOST_DEVICE void operator()([[maybe_unused]] u64 thread) const {
#ifdef __CUDA_ARCH__
        const u32 lane = thread % cuda::warp_threads;
        for (u64 index = thread; index < count;) {
            step(index);
            const u32 next = lane == 0 ? atomicInc(taken, count / cuda::warp_threads - 1) : 0;
            index = threads + u64{__shfl_sync(whole_warp, next, 0)} * cuda::warp_threads + lane;
        }
#endif
    }
};

/// As `run_step`, for a whole number of warps. The .cu file lists it with
/// `VX_KERNEL(ByFreeWarps<Step>)`.
template <class Step>
void run_by_free_warps(Backend& backend, u64 count, const Step& step) {
    if (!backend.is_gpu()) return cpu::for_each(count, step, backend.meter);
    const cuda::Queue& queue = backend.queue();
    const u64 rounds = queue.job_queue == nullptr ? 1 : cuda::shared_launch_rounds;
    const u64 threads = least(count, rounds * queue.resident_blocks * cuda::block_threads);
    run_step(backend, threads,
             ByFreeWarps<Step>{step, count, threads, static_cast<u32*>(backend.totals())});
}

}  // namespace voxelize
