// Runs a step on whichever back end there is.
#pragma once

#include "cpu/for_each.hpp"
#include "engine/buffer.hpp"

namespace voxelize {

template <class Step>
void run_step(Backend& backend, u64 count, const Step& step) {
#ifdef VOXELIZE_HAS_CUDA
    if (backend.is_gpu()) return cuda::launch(backend.queue(), count, step);
#endif
    cpu::for_each(count, step, backend.on_wait);
}

/// Runs a step whose last member, `total`, is left for this to point at zeros, and waits for it.
template <class Step>
auto run_for_total(Backend& backend, u64 count, Step step) {
    const auto total = Buffer<std::remove_pointer_t<decltype(step.total)>>::zeroed(backend, 1);
    step.total = total.data();
    run_step(backend, count, step);
    return total.read();
}

}  // namespace voxelize
