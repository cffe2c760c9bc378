#include <thrust/iterator/transform_iterator.h>

#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

#include "launch.cuh"
#include "scan.hpp"

namespace voxelize::cuda {
namespace {

struct BitCount {
    VX_SHARED u32 operator()(u32 word) const { return count_bits(word); }
};

struct Widen {
    VX_SHARED u64 operator()(u32 count) const { return count; }
};

/// Over the threads of one block, each of which takes a few words.
struct ScanFewBits {
    const u32* words;
    u32* sums;
    u32 length;

    __device__ void operator()(u64 thread) const {
        constexpr u32 each = few_words / block_threads;
        using Scan =
            cub::BlockScan<u32, block_side, cub::BLOCK_SCAN_WARP_SCANS, block_side, block_side>;
        __shared__ Scan::TempStorage storage;
        const u32 first = static_cast<u32>(thread) * each;
        u32 counts[each];
        for (u32 i = 0; i < each; ++i)
            counts[i] = first + i < length ? count_bits(words[first + i]) : 0;
        Scan(storage).ExclusiveSum(counts, counts);
        for (u32 i = 0; i < each; ++i) {
            if (first + i < length) sums[first + i] = counts[i];
        }
    }
};

template <class Input, class Output>
void exclusive_sum(ScanSpace& space, Input input, Output* sums, u32 length) {
    check(cub::DeviceScan::ExclusiveSum(space.scratch, space.scratch_bytes, input, sums, length,
                                        space.stream),
          "scanning");
}

}  // namespace

void scan(ScanSpace& space, const u32* counts, u32* sums, u32 length) {
    exclusive_sum(space, counts, sums, length);
}

void scan(ScanSpace& space, const u32* counts, u64* sums, u32 length) {
    exclusive_sum(space, thrust::make_transform_iterator(counts, Widen{}), sums, length);
}

void scan_bits(ScanSpace& space, const u32* words, u32* sums, u32 length) {
    exclusive_sum(space, thrust::make_transform_iterator(words, BitCount{}), sums, length);
}

void scan_few_bits(const Queue& queue, const u32* words, u32* sums, u32 length) {
    launch(queue, block_threads, ScanFewBits{words, sums, length});
}

}  // namespace voxelize::cuda
