#include "runtime/cpu/for_each.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <thread>

#include "base/ticker.hpp"

namespace voxelize::cpu {

void for_batches(u64 count, const std::function<void(u64, u64)>& batch, const Meter& meter) {
    // Indices differ a thousandfold in cost, so batches stay small. They are whole bricks' columns,
    // or neighbouring threads would write to one cache line.
    const auto threads = static_cast<u64>(tbb::this_task_arena::max_concurrency());
    const u64 size = clamped<u64>(count / (16 * threads) / 64 * 64, 64, 4096);
    if (count <= size) return batch(0, count);

    const std::thread::id caller = std::this_thread::get_id();
    Ticker ticker = Ticker::started();
    std::atomic<u64> done = 0;
    tbb::parallel_for(u64{0}, (count + size - 1) / size, [&](u64 number) {
        batch(number * size, least(count, (number + 1) * size));
        const u64 finished = done += size;
        if (std::this_thread::get_id() != caller || !ticker.is_due()) return;
        meter.report(least(1.0, static_cast<double>(finished) / static_cast<double>(count)));
    });
}

#ifdef __x86_64__
bool has_avx2() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2");
}
#endif

}  // namespace voxelize::cpu
