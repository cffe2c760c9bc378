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

struct Widen {
    VX_HOST_DEVICE u64 operator()(u32 count) const { return count; }
};

/// Over fours of words, for whole blocks. Each block counts the bits before it for itself, which
/// for so few is quicker than a second launch.
struct ScanFewBits {
    const uint4* words;
    uint4* sums;
    u32 fours;

    __device__ void operator()(u64 index) const {
        using Scan =
            cub::BlockScan<u32, block_side, cub::BLOCK_SCAN_WARP_SCANS, block_side, block_side>;
        __shared__ Scan::TempStorage storage[2];
        const auto bits_in = [](uint4 four) {
            return count_bits(four.x) + count_bits(four.y) + count_bits(four.z) +
                   count_bits(four.w);
        };
        constexpr u32 batch = 11;
        u32 earlier = 0;
        for (u32 first = index % block_threads; first < index; first += batch * block_threads) {
            // All of a batch's loads start before the first is waited for.
            uint4 loaded[batch];
            for (u32 i = 0, at = first; i < batch; ++i, at += block_threads)
                loaded[i] = at < index ? words[at] : uint4{};
            for (const uint4& four : loaded) earlier += bits_in(four);
        }
        u32 before_block = 0;
        Scan(storage[0]).ExclusiveSum(earlier, earlier, before_block);

        const uint4 own = index < fours ? words[index] : uint4{};
        uint4 sum{};
        Scan(storage[1]).ExclusiveSum(bits_in(own), sum.x);
        sum.x += before_block;
        sum.y = sum.x + count_bits(own.x);
        sum.z = sum.y + count_bits(own.y);
        sum.w = sum.z + count_bits(own.z);
        if (index < fours) sums[index] = sum;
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

void scan_few_bits(const Queue& queue, const u32* words, u32* sums, u32 length,
                   const Publication* at_end) {
    const ScanFewBits step{reinterpret_cast<const uint4*>(words), reinterpret_cast<uint4*>(sums),
                           length / 4};
    const u64 threads = divided_up(step.fours, block_threads) * block_threads;
    at_end != nullptr ? launch(queue, threads, step, *at_end) : launch(queue, threads, step);
}

template void launch(const Queue&, u64, const Idle&, const Publication&);

bool can_start_early() {
    cudaFuncAttributes built{};
    check(cudaFuncGetAttributes(&built, kernel<Idle, Publication>), "loading the kernels");
    return built.ptxVersion >= 90;
}

}  // namespace voxelize::cuda
