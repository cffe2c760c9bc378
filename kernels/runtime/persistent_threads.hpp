// Persistent threads, for a step whose time depends on the mesh. Each launch ends after a fixed
// time, so that a display's watchdog does not end it, and the next takes up what is left.
//
// Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs", 2009.
#pragma once

#include "runtime/cuda/launch_shape.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

/// A launch takes no more indices after this many clock cycles, which is 20 to 40 ms.
inline constexpr i64 cycles_per_launch = 40'000'000;

/// So few walks leave a GPU waiting for the longest, unless each is shared among a warp.
inline constexpr u64 few_walks = 50'000;

/// Over the threads that fill the GPU. Each warp takes the next indices whenever it is free, so
/// none waits for a slower one of its block either.
template <class Step>
struct PersistentThreads {
    struct Taken {
        u64 indices;
        u32 is_last, gave_up;
    };

    Step step;
    u64 first, count;
    u64 busy_warps;  ///< How many can run before they slow one another down.
    i64 most_cycles;
    Walk walk;
    u32* is_overdue;  ///< As the queue's.
    Taken* total;

    VX_HOST_DEVICE void operator()([[maybe_unused]] u64 thread) const {
#ifdef __CUDA_ARCH__
        u64 end = count;
        if constexpr (SizesItself<Step>) end = step.size();
        // Threads that part ways hold one another up, so a few indices are spread over more warps.
        u32 at_once = cuda::warp_threads;
        while (at_once > 1 && busy_warps * (at_once / 2) >= end) at_once /= 2;
        const bool is_shared =
            Walks<Step> && (walk == Walk::shared || (walk == Walk::in_step && end <= few_walks));
        if (is_shared) at_once = 1;
        const u32 lane = thread % cuda::warp_threads;
        for (const i64 start = clock64();;) {
            u64 next = end;
            if (lane == 0 && has_time(clock64() - start)) {
                next = first + atomic_add(&total->indices, u64{at_once});
                if (next + at_once >= end) total->is_last = 1;
            }
            next = __shfl_sync(~0U, next, 0);
            if (next >= end) return;
            const u32 own = is_shared ? 0 : lane;
            if (own < at_once && next + own < end) run(next + own, is_shared ? Walk::shared : walk);
            __syncwarp();
        }
#endif
    }

private:
    /// Most blocks of a shared launch start when others end, so they must know that one ran long.
    [[nodiscard]] VX_HOST_DEVICE bool has_time(i64 cycles) const {
        if (is_overdue == nullptr) return cycles < most_cycles;
        if (cycles >= most_cycles / cuda::shared_launch_rounds) *is_overdue = 1;
        return atomic_load(is_overdue) == 0;
    }

    VX_HOST_DEVICE void run(u64 index, [[maybe_unused]] Walk chosen) const {
        if constexpr (Walks<Step>) {
            if (!step(index, chosen)) total->gave_up = 1;
        } else {
            step(index);
        }
    }
};

/// As `run_step`, but it waits, and can be cancelled between launches. The .cu file lists it with
/// `VX_PUBLISHING_KERNEL(PersistentThreads<Step>)`. `walk` is apart if a warp gains nothing by any
/// other.
template <class Step>
void run_persistent(Backend& backend, u64 count, const Step& step, Walk walk = Walk::in_step) {
    if (!backend.is_gpu()) return cpu::for_each(count, step, backend.meter);
    if (count == 0 && !SizesItself<Step>) return;
    const cuda::Queue& queue = backend.queue();
    const u64 resident = u64{queue.resident_blocks} * cuda::block_threads;
    const bool is_alone = queue.job_queue == nullptr;
    const u64 threads = is_alone ? resident : resident * cuda::shared_launch_rounds;
    const u64 busy_warps =
        is_alone && !TakesWholeWarps<Step> ? resident / cuda::warp_threads / 2 : 0;
    if (!is_alone) walk = Walk::apart;
    for (u64 first = 0;; backend.meter.report(0)) {
        const auto taken =
            run_for_total(backend, threads,
                          PersistentThreads<Step>{step, first, count, busy_warps, cycles_per_launch,
                                                  walk, queue.is_overdue, nullptr});
        if (taken.gave_up != 0) {
            // The launch is repeated, with a 32nd of the work for each warp at a time.
            walk = Walk::shared;
        } else if (taken.is_last != 0) {
            return;
        } else {
            first += taken.indices;
        }
    }
}

/// The same for work that is known to be short, whose walks never give up. It need not wait.
template <class Step>
void run_persistent_once(Backend& backend, u64 count, const Step& step) {
    if (!backend.is_gpu() || backend.queue().job_queue != nullptr)
        return run_persistent(backend, count, step);
    // A few indices are spread over one block for each multiprocessor.
    const u64 resident = u64{backend.queue().resident_blocks} * cuda::block_threads;
    const u64 threads =
        TakesWholeWarps<Step> ? least(count, resident) : resident / cuda::usual_blocks_at_once;
    const u64 busy_warps = TakesWholeWarps<Step> ? 0 : threads / cuda::warp_threads;
    auto* const total = static_cast<typename PersistentThreads<Step>::Taken*>(backend.totals());
    // Publishing the totals is what clears them.
    queue_step(backend, threads,
               PersistentThreads<Step>{step, 0, count, busy_warps, INT64_MAX, Walk::in_step,
                                       nullptr, total},
               backend.expect({nullptr, total, sizeof *total}));
}

}  // namespace voxelize
