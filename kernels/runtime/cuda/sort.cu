#include <cub/device/device_radix_sort.cuh>

#include "runtime/cuda/check.cuh"
#include "runtime/cuda/scan.hpp"

namespace voxelize::cuda {

bool sort(ScanSpace& space, PairArrays pairs, PairArrays spare, u64 count) {
    cub::DoubleBuffer<u64> keys(pairs.keys, spare.keys);
    cub::DoubleBuffer<u32> values(pairs.values, spare.values);
    check(cub::DeviceRadixSort::SortPairs(space.scratch, space.scratch_bytes, keys, values, count,
                                          0, 64, space.stream),
          "sorting");
    return keys.Current() == spare.keys;
}

}  // namespace voxelize::cuda
