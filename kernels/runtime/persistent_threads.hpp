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

/// Over the threads that fill the GPU. Each warp takes the next indices whenever it is free, so
/// none waits for a slower one of its block either.
template <class Step>
struct PersistentThreads {
    struct Taken {
        u64 dealt, fetched, end;
        u64 gave_up;
    };

    /// As `busy_warps`, it gives each index a warp.
    static constexpr u32 whole_warps = UINT32_MAX;

    Step step;
    u64 first, count;
    u32 dealt_blocks;  ///< Whose warps get their first indices without asking.
    u32 busy_warps;    ///< How many can run before they slow one another down.
    i64 most_cycles;
    u32* is_overdue;  ///< As the queue's.
    Taken* total;

    VX_HOST_DEVICE void operator()([[maybe_unused]] u64 thread) const {
#ifdef __CUDA_ARCH__
        constexpr u32 block_warps = cuda::block_threads / cuda::warp_threads;
        u64 end = count;
        if constexpr (SizesItself<Step>) end = step.size();
        // Threads that part ways hold one another up, so a few indices are spread over more warps.
        u32 at_once = cuda::warp_threads;
        while (at_once > 1 && (busy_warps == whole_warps || u64{busy_warps} * (at_once / 2) >= end))
            at_once /= 2;
        const u32 lane = thread % cuda::warp_threads;
        const u32 sharing = cuda::warp_threads / at_once;
        const auto warp = static_cast<u32>(thread / cuda::warp_threads);
        const u64 dealt = u64{dealt_blocks} * block_warps * at_once;
        if (thread == 0) {
            total->dealt = dealt;
            total->end = end;
        }
        const i64 start = clock64();
        const auto fetch = [&] {
            u64 next = end;
            if (lane == 0 && first + dealt < end && has_time(clock64() - start))
                next = first + dealt + atomic_add(&total->fetched, u64{at_once});
            return __shfl_sync(whole_warp, next, 0);
        };
        const u64 own = u64{warp % block_warps * dealt_blocks + warp / block_warps} * at_once;
        for (u64 next = dealt != 0 ? first + own : fetch(); next < end; next = fetch()) {
            const u64 index = next + lane / sharing;
            if (index < end) run(index, {lane % sharing, sharing});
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

    VX_HOST_DEVICE void run(u64 index, Sharers sharers) const {
        if constexpr (MayGiveUp<Step>) {
            if (!step(index, sharers)) total->gave_up = 1;
        } else if constexpr (TakesSharers<Step>) {
            step(index, sharers);
        } else if (sharers.leads()) {
            step(index);
        }
    }
};

/// Whether each thread has one index at most, so that no launch could be shorter.
inline bool is_one_turn(const Backend& backend, u64 count) {
    return count <= u64{backend.queue().resident_blocks} * cuda::block_threads;
}

/// What the caller knows of a step's work.
struct Workload {
    bool is_short = false;   ///< One launch will do, and no index gives up.
    bool is_uneven = false;  ///< A few indices take far longer than the rest, so more share each.
};

/// As `run_step`, but it can be cancelled between launches, and so waits for each unless the work
/// is short. The .cu file lists it with `VX_PUBLISHING_KERNEL(PersistentThreads<Step>)`.
template <class Step>
void run_persistent(Backend& backend, u64 count, const Step& step, Workload load = {}) {
    using Taken = typename PersistentThreads<Step>::Taken;
    if (!backend.is_gpu()) return cpu::for_each(count, step, backend.meter);
    if (count == 0 && !SizesItself<Step>) return;
    const cuda::Queue& queue = backend.queue();
    const u32 resident = queue.resident_blocks * cuda::block_threads;
    const bool is_alone = queue.job_queue == nullptr;
    const u64 threads = is_alone ? resident : u64{resident} * cuda::shared_launch_rounds;
    PersistentThreads<Step> work{step,   0, count, 0, 0, cycles_per_launch, queue.is_overdue,
                                 nullptr};
    if (is_alone) {
        const u32 warps = resident / cuda::warp_threads;
        work.dealt_blocks = queue.resident_blocks;
        if (!TakesWholeWarps<Step>)
            work.busy_warps = load.is_uneven ? 4 * warps : TakesSharers<Step> ? warps : warps / 2;
        load.is_short |= !SizesItself<Step> && !MayGiveUp<Step> && is_one_turn(backend, count);
    }
    if (is_alone && load.is_short) {
        work.most_cycles = INT64_MAX;
        work.total = static_cast<Taken*>(backend.totals());
        // Publishing the totals is what clears them.
        const Readback unread{nullptr, work.total, sizeof(Taken)};
        queue_step(backend, threads, work, backend.expect(unread));
        return;
    }
    for (;; backend.meter.report(0)) {
        const Taken taken = run_for_total(backend, threads, work);
        if (taken.gave_up != 0) {
            // The launch is repeated, with a 32nd of the work for each warp at a time.
            work.busy_warps = work.whole_warps;
            continue;
        }
        work.first += taken.dealt + taken.fetched;
        if (work.first >= taken.end) return;
    }
}

}  // namespace voxelize
