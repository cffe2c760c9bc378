#include <thrust/iterator/transform_iterator.h>

#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

#include "runtime/cuda/launch.cuh"
#include "runtime/cuda/scan.hpp"

namespace voxelize::cuda {
namespace {

struct BitCount {
    VX_HOST_DEVICE u32 operator()(u32 word) const { return count_bits(word); }
};

template <class Sum>
struct Count {
    VX_HOST_DEVICE Sum operator()(u32 count) const { return count; }
};

/// Over fours of items, for whole blocks. Each block adds up the items before it for itself, which
/// for so few is quicker than a second launch.
template <class Term, class Sum>
struct ScanFew {
    const u32* items;
    Sum* sums;
    u32 length;

    __device__ void operator()(u64 index) const {
        using Scan =
            cub::BlockScan<Sum, block_side, cub::BLOCK_SCAN_WARP_SCANS, block_side, block_side>;
        __shared__ typename Scan::TempStorage storage[2];
        const Term term;
        Sum own[4];
        for (u32 i = 0; i < 4; ++i)
            own[i] = 4 * index + i < length ? term(items[4 * index + i]) : 0;

        constexpr u32 batch = 11;
        Sum earlier = 0;
        for (u32 first = index % block_threads; first < index; first += batch * block_threads) {
            // All of a batch's loads start before the first is waited for.
            uint4 loaded[batch];
            for (u32 i = 0, at = first; i < batch; ++i, at += block_threads)
                loaded[i] = at < index ? reinterpret_cast<const uint4*>(items)[at] : uint4{};
            for (const uint4& four : loaded)
                earlier += term(four.x) + term(four.y) + term(four.z) + term(four.w);
        }
        Sum before_block = 0;
        Scan(storage[0]).ExclusiveSum(earlier, earlier, before_block);
        Scan(storage[1]).ExclusiveSum(own, own);
        for (u32 i = 0; i < 4 && 4 * index + i < length; ++i)
            sums[4 * index + i] = before_block + own[i];
    }
};

template <class Term, class Sum, class... AtEnd>
void launch_scan(const Queue& queue, const u32* items, Sum* sums, u32 length, AtEnd... at_end) {
    launch(queue, divided_up(length, 4 * block_threads) * block_threads,
           ScanFew<Term, Sum>{items, sums, length}, at_end...);
}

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
    exclusive_sum(space, thrust::make_transform_iterator(counts, Count<u64>{}), sums, length);
}

void scan_bits(ScanSpace& space, const u32* words, u32* sums, u32 length) {
    exclusive_sum(space, thrust::make_transform_iterator(words, BitCount{}), sums, length);
}

void scan_few(const Queue& queue, const u32* counts, u32* sums, u32 length) {
    launch_scan<Count<u32>>(queue, counts, sums, length);
}

void scan_few(const Queue& queue, const u32* counts, u64* sums, u32 length) {
    launch_scan<Count<u64>>(queue, counts, sums, length);
}

void scan_few_bits(const Queue& queue, const u32* words, u32* sums, u32 length,
                   const Publication* at_end) {
    at_end != nullptr ? launch_scan<BitCount>(queue, words, sums, length, *at_end)
                      : launch_scan<BitCount>(queue, words, sums, length);
}

template void launch(const Queue&, u64, const Idle&, const Publication&);

bool can_start_early() {
    cudaFuncAttributes built{};
    check(cudaFuncGetAttributes(&built, kernel<Idle, Publication>), "loading the kernels");
    return built.ptxVersion >= 90;
}

}  // namespace voxelize::cuda
