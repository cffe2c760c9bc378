// Copies, scans and sorts as steps, so that they too can share launches.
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

/// Over pairs. It merges sorted runs of `width`, `ways` at a time, by finding each pair's place.
struct MergeRuns {
    static constexpr u32 ways = 8;

    PairArrays from, to;
    u32 count, width;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 key = from.keys[index];
        const auto own = static_cast<u32>(index);
        const u32 first = own - own % (ways * width);
        u32 place = first + own % width;
        for (u32 run = first; run < least(count, first + ways * width); run += width) {
            if (run / width == own / width) continue;
            // Of equal keys, those of an earlier run go first.
            u32 low = run;
            for (u32 high = least(count, run + width); low < high;) {
                const u32 middle = (low + high) / 2;
                const u64 other = from.keys[middle];
                other < key || (other == key && run < own) ? low = middle + 1 : high = middle;
            }
            place += low - run;
        }
        to.keys[place] = key;
        to.values[place] = from.values[index];
    }
};

}  // namespace voxelize
