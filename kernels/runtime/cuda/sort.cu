#include <cub/device/device_radix_sort.cuh>

#include "runtime/cuda/launch.cuh"
#include "runtime/cuda/scan.hpp"

namespace voxelize::cuda {
namespace {

/// Over pairs. It merges sorted runs of `width`, `ways` at a time, by finding each pair's place.
struct MergeRuns {
    static constexpr u32 ways = 8;

    PairArrays from, to;
    u32 count, width;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 key = from.keys[index];
        const auto own = static_cast<u32>(index);
        const u32 first = own & ~(ways * width - 1);
        // The runs are searched side by side, so that their loads overlap.
        u32 below[ways] = {};
        const auto advance = [&](u32 step) {
            VX_UNROLL
            for (u32 way = 0; way < ways; ++way) {
                const u32 at = first + way * width + below[way] + step - 1;
                const u64 other = from.keys[least(at, count - 1)];
                if (at < count && (other < key || (other == key && at < own))) below[way] += step;
            }
        };
        for (u32 step = width / 2; step > 0; step /= 2) advance(step);
        advance(1);
        u32 place = first;
        VX_UNROLL
        for (const u32 pairs : below) place += pairs;
        to.keys[place] = key;
        to.values[place] = from.values[index];
    }
};

}  // namespace

bool sort_few(const Queue& queue, PairArrays pairs, PairArrays spare, u32 count) {
    bool is_in_spare = false;
    for (u32 width = 1; width < count; width *= MergeRuns::ways) {
        launch(queue, count, MergeRuns{pairs, spare, count, width});
        std::swap(pairs, spare);
        is_in_spare = !is_in_spare;
    }
    return is_in_spare;
}

bool sort(ScanSpace& space, PairArrays pairs, PairArrays spare, u64 count) {
    cub::DoubleBuffer<u64> keys(pairs.keys, spare.keys);
    cub::DoubleBuffer<u32> values(pairs.values, spare.values);
    check(cub::DeviceRadixSort::SortPairs(space.scratch, space.scratch_bytes, keys, values, count,
                                          0, 64, space.stream),
          "sorting");
    return keys.Current() == spare.keys;
}

}  // namespace voxelize::cuda
