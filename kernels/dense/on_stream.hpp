// Filling a caller's device array from a result, in the order of the caller's stream.
#pragma once

#include <voxelize/error.hpp>

#include "runtime/backend.hpp"

namespace voxelize {

/// Does `work` on the back end's own stream, as if it had been queued on `stream`. The result's
/// memory is freed on that stream too, so it cannot go before the work is done.
template <class Work>
void as_if_on(Stream stream, Backend& backend, Work work) {
    backend.enter([&] {
        backend.order(stream, backend.queue().stream);
        work();
        backend.order(backend.queue().stream, stream);
    });
}

/// The voxelizer may be running on another thread, so these leave its budget and progress alone.
template <class Step>
void launch_on([[maybe_unused]] const cuda::Queue& queue, [[maybe_unused]] u64 count,
               [[maybe_unused]] const Step& step) {
#ifdef VOXELIZE_HAS_CUDA
    cuda::launch(queue, count, step);
#endif
}

template <class Step>
void launch(const Backend& backend, u64 count, const Step& step) {
    launch_on(backend.queue(), count, step);
}

inline void check_output(const Backend& backend, const void* out) {
    if (!backend.can_reach(out))
        throw DeviceError("the output array is not in the memory of the grid's GPU; make it there");
}

}  // namespace voxelize
