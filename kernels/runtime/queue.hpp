// What host code needs to launch a step on a GPU. It needs no CUDA header.
#pragma once

#include <voxelize/device.hpp>

#include "geometry/portable.hpp"

namespace voxelize {

struct PairArrays {
    u64* keys;
    u32* values;
};

}  // namespace voxelize

namespace voxelize::cuda {

/// The quickest way to get a few counters to the host: a kernel's last block writes them to pinned
/// memory. Each word goes with a stamp in one store, so the host can tell when it has arrived.
struct Publication {
    u32* words = nullptr;
    u32 count = 0;
    bool clears_words = false;
    u32 stamp = 0;
    u64* stamped = nullptr;
    u32* finished_blocks = nullptr;  ///< Zero between kernels.
};

class JobQueue;

struct Queue {
    Stream stream = nullptr;
    u32 resident_blocks = 0;        ///< How many blocks fill the GPU. 0 stands for the CPU.
    bool starts_early = false;      ///< Whether a kernel is set up while the one before it runs.
    JobQueue* job_queue = nullptr;  ///< If there is one, steps wait in it for others of their kind.
    u32* is_overdue =
        nullptr;  ///< With a job queue: set once the launches of a flush have taken long.
};

/// Whether the current GPU runs code of ours that waits for the kernel before it.
bool can_start_early();

/// A step for a launch that only publishes.
struct Idle {
    VX_HOST_DEVICE void operator()(u64) const {}
};

/// Queues the step for each index below `count`, and then the `Publication` if there is one. The
/// .cu files instantiate it for every step.
template <class Step, class... AtEnd>
void launch(const Queue& queue, u64 count, const Step& step, const AtEnd&... at_end);

}  // namespace voxelize::cuda
