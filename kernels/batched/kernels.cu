// The kernels that stand in for the runtime's calls in a launch batch.
#include <cub/block/block_scan.cuh>

#include "batched/steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

__device__ void ScanInBlock::operator()(u64 thread) const {
    using namespace cuda;
    using Scan =
        cub::BlockScan<u64, block_side, cub::BLOCK_SCAN_WARP_SCANS, block_side, block_side>;
    __shared__ Scan::TempStorage storage;
    constexpr u32 each = 4;
    u64 before = 0;
    for (u32 start = 0; start < length; start += each * block_threads) {
        const u64 first = start + each * thread;
        u64 own[each];
        for (u32 i = 0; i < each; ++i) {
            const u32 item = first + i < length ? items[first + i] : 0;
            own[i] = counts_bits ? count_bits(item) : item;
        }
        u64 total = 0;
        Scan(storage).ExclusiveSum(own, own, total);
        __syncthreads();
        for (u32 i = 0; i < each && first + i < length; ++i) {
            if (sums != nullptr) sums[first + i] = static_cast<u32>(before + own[i]);
            if (wide_sums != nullptr) wide_sums[first + i] = before + own[i];
        }
        before += total;
    }
}

VX_KERNEL(MoveBytes);
VX_KERNEL(ScanInBlock);

}  // namespace voxelize
