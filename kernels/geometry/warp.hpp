// For steps whose threads work together on a GPU.
#pragma once

#include "geometry/portable.hpp"

namespace voxelize {

/// How the threads of a warp go through a BVH. Unless they share a walk, they give it up if it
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

/// Neighbouring threads that work on one item, each with the same inputs. The CPU has one.
struct Team {
#ifdef __CUDA_ARCH__
    static constexpr u32 size = 8;
#else
    static constexpr u32 size = 1;
#endif

    u32 own;

    /// All of them must ask.
    [[nodiscard]] VX_HOST_DEVICE static bool all(bool holds) {
#ifdef __CUDA_ARCH__
        holds =
            __all_sync(((1U << size) - 1) << (thread_in_block() % 32 / size * size), holds) != 0;
#endif
        return holds;
    }
};

/// The threads that share a walk, of which there may be only one.
struct Sharers {
    u32 own = 0, count = 1;

    VX_HOST_DEVICE explicit Sharers([[maybe_unused]] Walk walk) {
#ifdef __CUDA_ARCH__
        if (walk != Walk::shared) return;
        count = 32;
        own = thread_in_block() % count;
#endif
    }

    template <class T>
    [[nodiscard]] VX_HOST_DEVICE T sum(T part) const {
#ifdef __CUDA_ARCH__
        if (count != 1) return sum_over_warp(part);
#endif
        return part;
    }

    [[nodiscard]] VX_HOST_DEVICE u64 united(u64 bits) const {
#ifdef __CUDA_ARCH__
        for (u32 step = count / 2; step > 0; step /= 2)
            bits |= __shfl_xor_sync(whole_warp, bits, step);
#endif
        return bits;
    }
};

}  // namespace voxelize
