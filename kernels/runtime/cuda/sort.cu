#include <cub/block/block_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "runtime/cuda/launch.cuh"
#include "runtime/cuda/scan.hpp"

namespace voxelize::cuda {
namespace {

/// Over fours of pairs, for whole blocks: each block sorts its own.
struct SortRuns {
    static constexpr u32 each = 4, width = each * block_threads;

    PairArrays pairs;
    u32 count;

    __device__ void operator()(u64 index) const {
        using Sort = cub::BlockMergeSort<u64, block_side, each, u32, block_side, block_side>;
        __shared__ typename Sort::TempStorage storage;
        u64 keys[each];
        u32 values[each];
        for (u32 i = 0; i < each; ++i) {
            const u64 at = each * index + i;
            keys[i] = at < count ? pairs.keys[at] : ~u64{0};
            values[i] = at < count ? pairs.values[at] : 0;
        }
        // The block may have sorted a run before this one.
        __syncthreads();
        Sort(storage).StableSort(keys, values, [](u64 a, u64 b) { return a < b; });
        for (u32 i = 0; i < each; ++i) {
            if (each * index + i >= count) continue;
            pairs.keys[each * index + i] = keys[i];
            pairs.values[each * index + i] = values[i];
        }
    }
};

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
    launch(queue, divided_up(count, SortRuns::width) * block_threads, SortRuns{pairs, count});
    for (u32 width = SortRuns::width; width < count; width *= MergeRuns::ways) {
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
