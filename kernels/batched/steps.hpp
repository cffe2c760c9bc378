// Copies and scans as steps, so that they too can share launches.
#pragma once

#include "runtime/queue.hpp"

namespace voxelize {

/// Over words of `width` bytes.
struct MoveBytes {
    struct alignas(16) Widest {
        u64 halves[2];
    };

    MoveBytes(void* to, const void* from, u64 bytes, bool clears_source = false)
        : to(to), from(const_cast<void*>(from)), clears_source(clears_source) {
        const u64 all = reinterpret_cast<u64>(to) | reinterpret_cast<u64>(from) | bytes;
        width = all % 16 == 0 ? 16 : all % 4 == 0 ? 4 : 1;
    }

    void* to;
    void* from;  ///< Null for zeros.
    u32 width;
    bool clears_source;

    VX_HOST_DEVICE void operator()(u64 index) const {
        width == 16 ? move<Widest>(index) : width == 4 ? move<u32>(index) : move<u8>(index);
    }

private:
    template <class Word>
    VX_HOST_DEVICE void move(u64 index) const {
        static_cast<Word*>(to)[index] = from != nullptr ? static_cast<Word*>(from)[index] : Word{};
        if (clears_source) static_cast<Word*>(from)[index] = Word{};
    }
};

/// Over the threads of one block: exclusive sums of counts, or of the set bits of words.
struct ScanInBlock {
    const u32* items;
    u32 length;
    bool counts_bits;
    u32* sums;
    u64* wide_sums;  ///< In place of `sums`.

#ifdef __CUDACC__
    __device__ void operator()(u64 thread) const;
#endif
};

}  // namespace voxelize
