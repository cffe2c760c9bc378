// For steps whose threads work together on a GPU.
#pragma once

#include "geometry/portable.hpp"

namespace voxelize {

/// How the threads of a warp go through a tree. Unless they share a walk, they give it up if it
/// takes long.
enum class Walk : u8 {
    apart,
    in_step,  ///< Their points are neighbours.
    shared    ///< All 32 have the same point.
};

#ifdef __CUDA_ARCH__

inline constexpr u32 whole_warp = ~0U;

__device__ __forceinline__ u32 thread_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

template <class T>
__device__ __forceinline__ T sum_over_warp(T own) {
    for (i32 step = 16; step > 0; step /= 2) own += __shfl_xor_sync(whole_warp, own, step);
    return own;
}

#endif

}  // namespace voxelize
