// What host code needs to launch a step on a GPU. It needs no CUDA header.
#pragma once

#include <voxelize/device.hpp>

#include "geometry/portable.hpp"

namespace voxelize::cuda {

struct Queue {
    Stream stream = nullptr;
    u32 resident_blocks = 0;  ///< How many blocks fill the GPU. 0 stands for the CPU.
};

/// Queues the step for each index below `count`. The .cu files instantiate it for every step.
template <class Step>
void launch(const Queue& queue, u64 count, const Step& step);

}  // namespace voxelize::cuda
