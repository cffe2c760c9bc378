// Runs a step on whichever back end there is.
#pragma once

#include "runtime/buffer.hpp"
#include "runtime/cpu/for_each.hpp"

namespace voxelize {

template <class Step, class... AtEnd>
void queue_step(Backend& backend, u64 count, const Step& step,
                [[maybe_unused]] const AtEnd&... at_end) {
#ifdef VOXELIZE_HAS_CUDA
    if (backend.is_gpu()) return cuda::launch(backend.queue(), count, step, at_end...);
#endif
    cpu::for_each(count, step, backend.meter);
}

template <class Step>
void run_step(Backend& backend, u64 count, const Step& step) {
    queue_step(backend, count, step);
}

/// The same, and then waits for some counters. `meanwhile` queues work that needs none, so that a
/// GPU is not idle, and must not wait itself.
template <class Step>
void run_step(Backend& backend, u64 count, const Step& step, const Readback& counters,
              const std::function<void()>& meanwhile = {}) {
    queue_step(backend, count, step, backend.expect(counters));
    if (meanwhile) meanwhile();
    backend.receive(counters);
}

/// Runs a step whose last member, `total`, is left for this to point at zeros, and waits for it.
template <class Step>
auto run_for_total(Backend& backend, u64 count, Step step,
                   const std::function<void()>& meanwhile = {}) {
    std::remove_pointer_t<decltype(step.total)> total{};
    static_assert(sizeof total <= Backend::max_counter_bytes);
    step.total = static_cast<decltype(step.total)>(backend.totals());
    run_step(backend, count, step, read_back(total, step.total), meanwhile);
    return total;
}

}  // namespace voxelize
