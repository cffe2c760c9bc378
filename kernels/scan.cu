#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_scan.cuh>

#include "check.cuh"
#include "scan.hpp"

namespace voxelize::cuda {
namespace {

struct BitCount {
    VX_SHARED u32 operator()(u32 word) const { return count_bits(word); }
};

struct Widen {
    VX_SHARED u64 operator()(u32 count) const { return count; }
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

}  // namespace voxelize::cuda
