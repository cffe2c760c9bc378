// For steps whose threads work together on a GPU.
#pragma once

#include "geometry/portable.hpp"

namespace voxelize {

#ifdef __CUDA_ARCH__

inline constexpr u32 whole_warp = ~0U;

__device__ __forceinline__ u32 thread_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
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

/// Neighbouring threads that share one item, each with the same inputs. There are 1, 2, 4 and so on
/// up to a warp, as many as the GPU has to spare. The CPU has one.
struct Sharers {
    u32 own = 0, count = 1;

    [[nodiscard]] VX_HOST_DEVICE bool leads() const { return own == 0; }

#ifdef __CUDA_ARCH__
    [[nodiscard]] __device__ u32 lanes() const {
        return whole_warp >> (32 - count) << (thread_in_block() % 32 - own);
    }
#endif

    /// All of them must ask, and all get the answer.
    template <class T, class Combine>
    [[nodiscard]] VX_HOST_DEVICE T combined(T part, [[maybe_unused]] Combine combine) const {
#ifdef __CUDA_ARCH__
        for (u32 step = count / 2; step > 0; step /= 2)
            part = combine(part, __shfl_xor_sync(lanes(), part, step));
#endif
        return part;
    }

    template <class T>
    [[nodiscard]] VX_HOST_DEVICE T sum(T part) const {
        return combined(part, [](T a, T b) { return a + b; });
    }

    [[nodiscard]] VX_HOST_DEVICE u64 united(u64 bits) const {
        return combined(bits, [](u64 a, u64 b) { return a | b; });
    }

    [[nodiscard]] VX_HOST_DEVICE bool any(bool holds) const { return sum(holds ? 1U : 0U) != 0; }
};

}  // namespace voxelize
