// Runs a step on CPU threads.
#pragma once

#include <functional>

#include "steps/step.hpp"

namespace voxelize::cpu {

/// Calls `chunk(begin, end)` on the current arena's threads until the range is covered. If that
/// takes long, the calling thread tells `on_wait` the share done, which may throw to stop it.
void for_chunks(u64 count, const std::function<void(u64, u64)>& chunk,
                const std::function<void(double)>& on_wait = {});

template <class Step>
inline void run_chunk(const Step step, u64 begin, u64 end) {
    if constexpr (TakesChunks<Step>) {
        step.chunk(begin, end);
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
__attribute__((target("avx2,fma,bmi,bmi2,popcnt"), flatten)) void run_chunk_avx2(const Step& step,
                                                                                 u64 begin,
                                                                                 u64 end) {
    run_chunk(step, begin, end);
}

bool has_avx2();
#endif

template <class Step>
void for_each(u64 count, const Step& step, const std::function<void(double)>& on_wait) {
    if constexpr (SizesItself<Step>) count = step.size();
    const auto chunk = [&](u64 begin, u64 end) {
#ifdef __x86_64__
        if (has_avx2()) return run_chunk_avx2(step, begin, end);
#endif
        run_chunk(step, begin, end);
    };
    for_chunks(count, chunk, on_wait);
}

}  // namespace voxelize::cpu
