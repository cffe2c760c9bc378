// Runs a step whose time depends on the mesh, in launches too short for a display's watchdog.
#pragma once

#include "runtime/cuda/launch_shape.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

/// A launch takes no more indices after this many clock cycles, which is 20 to 40 ms.
inline constexpr i64 cycles_per_turn = 40'000'000;

/// Over the threads that fill the GPU. Each warp takes the next indices whenever it is free, so
/// none waits for a slower one of its block either.
template <class Step>
struct InTurns {
    struct Taken {
        u64 indices;
        u64 is_last;
    };

    Step step;
    u64 first, count;
    Taken* total;

    VX_HOST_DEVICE void operator()([[maybe_unused]] u64 thread) const {
#ifdef __CUDA_ARCH__
        u64 end = count;
        if constexpr (SizesItself<Step>) end = step.size();
        const u32 lane = thread % cuda::warp_threads;
        for (const i64 start = clock64();;) {
            u64 next = end;
            if (lane == 0 && clock64() - start < cycles_per_turn) {
                next = first + atomic_add(&total->indices, u64{cuda::warp_threads});
                if (next + cuda::warp_threads >= end) total->is_last = 1;
            }
            next = __shfl_sync(~0U, next, 0);
            if (next >= end) return;
            if (next + lane < end) step(next + lane);
            __syncwarp();
        }
#endif
    }
};

/// As `run_step`, but it waits, and can be cancelled between launches. The .cu file lists it with
/// `VX_PUBLISHING_KERNEL(InTurns<Step>)`.
template <class Step>
void run_in_turns(Backend& backend, u64 count, const Step& step) {
    if (!backend.is_gpu()) return cpu::for_each(count, step, backend.meter);
    if (count == 0 && !SizesItself<Step>) return;
    // In a shared launch, more than its share takes up the room that quicker jobs leave.
    const cuda::Queue& queue = backend.queue();
    const u64 threads =
        u64{queue.resident_blocks} * cuda::block_threads * (queue.lane != nullptr ? 6 : 1);
    for (u64 first = 0;;) {
        const auto taken =
            run_for_total(backend, threads, InTurns<Step>{step, first, count, nullptr});
        if (taken.is_last != 0) return;
        first += taken.indices;
        backend.meter.report(0);
    }
}

}  // namespace voxelize
