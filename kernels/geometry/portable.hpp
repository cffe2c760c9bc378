// The few operations that are spelled differently on the host and on a GPU.
#pragma once

#include <cmath>
#include <cstdint>

#ifdef __CUDACC__
#define VX_HOST_DEVICE __host__ __device__ __forceinline__
#define VX_HOST_DEVICE_RARE __host__ __device__ __noinline__
#else
#define VX_HOST_DEVICE inline
#define VX_HOST_DEVICE_RARE __attribute__((noinline))
#endif

#ifdef __CUDA_ARCH__
#define VX_UNROLL _Pragma("unroll")
#define VX_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define VX_UNROLL
#define VX_NO_UNROLL
#else
#define VX_UNROLL _Pragma("GCC unroll 8")
#define VX_NO_UNROLL
#endif

namespace voxelize {

using i32 = std::int32_t;
using i64 = std::int64_t;
using i128 = __int128_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using u128 = __uint128_t;

// These take values, so that device code may pass them a constant of the host's.
template <class T>
VX_HOST_DEVICE constexpr T least(T a, T b) {
    return b < a ? b : a;
}

template <class T>
VX_HOST_DEVICE constexpr T greatest(T a, T b) {
    return a < b ? b : a;
}

#ifdef __CUDA_ARCH__
__device__ __forceinline__ float least(float a, float b) { return fminf(a, b); }
__device__ __forceinline__ float greatest(float a, float b) { return fmaxf(a, b); }

// CUDA 13.0's ptxas loses the minus sign when it fuses max(max(-a, b), c) for Hopper, and the
// optimiser writes just that to count the turns of a loop between clamped bounds. It cannot see
// through these. tests/runtime/test_kernel_code.py checks that no kernel has the pattern.
__device__ __forceinline__ i32 least(i32 a, i32 b) {
    i32 result = 0;
    asm("min.s32 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
    return result;
}

__device__ __forceinline__ i32 greatest(i32 a, i32 b) {
    i32 result = 0;
    asm("max.s32 %0, %1, %2;" : "=r"(result) : "r"(a), "r"(b));
    return result;
}
#endif

template <class T>
VX_HOST_DEVICE T clamped(T value, T low, T high) {
    return least(greatest(value, low), high);
}

template <class T>
VX_HOST_DEVICE constexpr T magnitude(T value) {
    return value < 0 ? -value : value;
}

VX_HOST_DEVICE float magnitude(float value) { return fabsf(value); }
VX_HOST_DEVICE double magnitude(double value) { return fabs(value); }

VX_HOST_DEVICE u32 count_bits(u64 bits) {
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

/// The position of the lowest set bit, of which there must be one.
VX_HOST_DEVICE i32 lowest_bit(u64 bits) {
#ifdef __CUDA_ARCH__
    return __ffsll(static_cast<long long>(bits)) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

VX_HOST_DEVICE i32 lowest_bit(u32 bits) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(bits)) - 1;
#else
    return __builtin_ctz(bits);
#endif
}

/// `bits` moved up by `Count`, with as many of the highest bits of `from` below them.
template <i32 Count>
VX_HOST_DEVICE u32 shifted_in(u32 bits, i32 from) {
#ifdef __CUDA_ARCH__
    return __funnelshift_l(static_cast<u32>(from), bits, Count);
#else
    return bits << Count | static_cast<u32>(from) >> (32 - Count);
#endif
}

template <class To, class From>
VX_HOST_DEVICE To bits_as(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

/// True if it holds for all the threads that run in step, so that they can share a faster path.
VX_HOST_DEVICE bool holds_for_warp(bool condition) {
#ifdef __CUDA_ARCH__
    return __all_sync(__activemask(), condition) != 0;
#else
    return condition;
#endif
}

// Relaxed atomics on u32 and u64. Those that change a value return the old one.
#ifdef __CUDA_ARCH__
__device__ __forceinline__ u32* native(u32* word) { return word; }
__device__ __forceinline__ unsigned long long* native(u64* word) {
    return reinterpret_cast<unsigned long long*>(word);
}
#define VX_ATOMIC(on_device, on_host) on_device
#else
#define VX_ATOMIC(on_device, on_host) on_host
#endif

template <class T>
VX_HOST_DEVICE T atomic_load(const T* word) {
    return VX_ATOMIC(*static_cast<const volatile T*>(word),
                     __atomic_load_n(word, __ATOMIC_RELAXED));
}

/// A load of a word that others are changing, for which an older value will do. On a GPU it may
/// come from the nearest cache.
VX_HOST_DEVICE u32 relaxed_load(const u32* word) {
    return VX_ATOMIC(__ldca(word), __atomic_load_n(word, __ATOMIC_RELAXED));
}

template <class T>
VX_HOST_DEVICE T atomic_add(T* word, T value) {
    return VX_ATOMIC(atomicAdd(native(word), value),
                     __atomic_fetch_add(word, value, __ATOMIC_RELAXED));
}

template <class T>
VX_HOST_DEVICE T atomic_or(T* word, T value) {
    return VX_ATOMIC(atomicOr(native(word), value),
                     __atomic_fetch_or(word, value, __ATOMIC_RELAXED));
}

template <class T>
VX_HOST_DEVICE T atomic_xor(T* word, T value) {
    return VX_ATOMIC(atomicXor(native(word), value),
                     __atomic_fetch_xor(word, value, __ATOMIC_RELAXED));
}

template <class T>
VX_HOST_DEVICE T atomic_exchange(T* word, T value) {
    return VX_ATOMIC(atomicExch(native(word), value),
                     __atomic_exchange_n(word, value, __ATOMIC_RELAXED));
}

/// Stores `value` if the word holds `expected`.
template <class T>
VX_HOST_DEVICE T atomic_replace(T* word, T expected, T value) {
#ifdef __CUDA_ARCH__
    return atomicCAS(native(word), expected, value);
#else
    __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
#endif
}

template <class T>
VX_HOST_DEVICE void atomic_max(T* word, T value) {
#ifdef __CUDA_ARCH__
    atomicMax(native(word), value);
#else
    for (T seen = atomic_load(word); seen < value;) seen = atomic_replace(word, seen, value);
#endif
}

/// Takes `count` places in a list that many threads fill, with one atomic for a whole warp.
VX_HOST_DEVICE u64 reserve(u64* length, u64 count) {
#ifdef __CUDA_ARCH__
    constexpr u32 whole_warp = 0xFFFF'FFFF;
    const u32 together = __activemask();
    u32 lane = 0;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    u64 through_me = count;
    if (together == whole_warp) {
        VX_UNROLL
        for (u32 step = 1; step < 32; step *= 2) {
            const u64 earlier = __shfl_up_sync(whole_warp, through_me, step);
            if (lane >= step) through_me += earlier;
        }
    } else {
        for (u32 left = together; (left & (left - 1)) != 0; left &= left - 1) {
            const u64 other = __shfl_sync(together, count, lowest_bit(left));
            if (static_cast<u32>(lowest_bit(left)) < lane) through_me += other;
        }
    }
    const auto last = static_cast<u32>(31 - __clz(static_cast<int>(together)));
    u64 start = 0;
    if (lane == last && through_me != 0) start = atomic_add(length, through_me);
    return __shfl_sync(together, start, static_cast<int>(last)) + through_me - count;
#else
    return count == 0 ? 0 : atomic_add(length, count);
#endif
}

}  // namespace voxelize
