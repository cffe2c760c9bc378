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
    u64 busy_warps;   ///< How many can run before they slow one another down.
    u64 most_shared;  ///< Up to this many indices, all the threads of a warp take the same one.
    Taken* total;

    VX_HOST_DEVICE void operator()([[maybe_unused]] u64 thread) const {
#ifdef __CUDA_ARCH__
        u64 end = count;
        if constexpr (SizesItself<Step>) end = step.size();
        // Threads that part ways hold one another up, so a few indices are spread over more warps.
        u32 at_once = cuda::warp_threads;
        while (at_once > 1 && busy_warps * (at_once / 2) >= end) at_once /= 2;
        const bool is_shared = end <= most_shared;
        if (is_shared) at_once = 1;
        const u32 lane = thread % cuda::warp_threads;
        for (const i64 start = clock64();;) {
            u64 next = end;
            if (lane == 0 && clock64() - start < cycles_per_turn) {
                next = first + atomic_add(&total->indices, u64{at_once});
                if (next + at_once >= end) total->is_last = 1;
            }
            next = __shfl_sync(~0U, next, 0);
            if (next >= end) return;
            const u32 own = is_shared ? 0 : lane;
            if (own < at_once && next + own < end) step(next + own);
            __syncwarp();
        }
#endif
    }
};

/// As `run_step`, but it waits, and can be cancelled between launches. The .cu file lists it with
/// `VX_PUBLISHING_KERNEL(InTurns<Step>)`. With a `most_shared`, it must do no harm to run an index
/// several times at once.
template <class Step>
void run_in_turns(Backend& backend, u64 count, const Step& step, u64 most_shared = 0) {
    if (!backend.is_gpu()) return cpu::for_each(count, step, backend.meter);
    if (count == 0 && !SizesItself<Step>) return;
    const cuda::Queue& queue = backend.queue();
    const u64 resident = u64{queue.resident_blocks} * cuda::block_threads;
    const bool is_alone = queue.lane == nullptr;
    const u64 threads = is_alone ? resident : resident * cuda::shared_launch_rounds;
    const u64 busy_warps = is_alone ? resident / cuda::warp_threads / 2 : 0;
    for (u64 first = 0;;) {
        const auto taken = run_for_total(
            backend, threads, InTurns<Step>{step, first, count, busy_warps, most_shared, nullptr});
        if (taken.is_last != 0) return;
        first += taken.indices;
        backend.meter.report(0);
    }
}

/// The same, but with no wait in a shared launch, whose meshes are small. The .cu file lists it
/// with `VX_SEARCH_KERNEL(Step)`.
template <class Step>
void run_search(Backend& backend, u64 count, const Step& step) {
    backend.queue().lane != nullptr ? run_step(backend, count, step)
                                    : run_in_turns(backend, count, step);
}

}  // namespace voxelize

#define VX_SEARCH_KERNEL(...) \
    VX_KERNEL(__VA_ARGS__);   \
    VX_PUBLISHING_KERNEL(InTurns<__VA_ARGS__>)
