// Runs a step on CPU threads.
#pragma once

#include <functional>

#include "base/meter.hpp"
#include "runtime/step.hpp"

namespace voxelize::cpu {

/// Calls `batch(begin, end)` on the current arena's threads until the range is covered. If that
/// takes long, the calling thread reports to `meter`, which may throw to stop it.
void for_batches(u64 count, const std::function<void(u64, u64)>& batch, const Meter& meter);

template <class Step>
inline void run_batch(const Step step, u64 begin, u64 end) {
    if constexpr (TakesBatches<Step>) {
        step.batch(begin, end);
    } else if constexpr (Tallies<Step>) {
        typename Step::Tally tally{};
        for (u64 index = begin; index < end; ++index) step(index, tally);
        step.commit(tally);
    } else {
        for (u64 index = begin; index < end; ++index) step(index);
    }
}

#ifdef __x86_64__
/// The same code for processors from 2013 on, chosen at run time. It gives the same bits.
template <class Step>
__attribute__((target("avx2,fma,bmi,bmi2,popcnt"), flatten)) void run_batch_avx2(const Step& step,
                                                                                 u64 begin,
                                                                                 u64 end) {
    run_batch(step, begin, end);
}

bool has_avx2();
#endif

template <class Step>
void for_each(u64 count, const Step& step, const Meter& meter) {
    if constexpr (SizesItself<Step>) count = step.size();
    const auto batch = [&](u64 begin, u64 end) {
#ifdef __x86_64__
        if (has_avx2()) return run_batch_avx2(step, begin, end);
#endif
        run_batch(step, begin, end);
    };
    for_batches(count, batch, meter);
}

}  // namespace voxelize::cpu
