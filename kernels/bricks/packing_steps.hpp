// Counting a tile's voxels, and packing the values of the set ones.
#pragma once

#include <cfloat>

#include "grid/chunk_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Over bricks. `runs` is null where there are none, or they are not set.
struct CountVoxels {
    using Tally = Sum;

    BrickList bricks;
    const u64* set;
    const u16* runs;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 slot, Tally& tally) const {
        tally.total += words_of(set, slot).count();
        if (runs == nullptr) return;
        tally.total += run_above(bricks.brick(slot), runs[slot], bricks.dims).volume();
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

/// Over bricks.
struct CountBrickVoxels {
    const u64* set;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 slot) const { counts[slot] = words_of(set, slot).count(); }
};

/// Over the columns of bricks. `inside` is null if no value is negative.
struct PackValues {
    Packing packing;
    const float* scratch;
    const u8* inside;
    double scale;
    float limit;  ///< The largest magnitude, which rounding must not take an active value past.
    float* values;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_columns;
        const auto column = static_cast<u32>(index % brick_columns);
        auto bits = static_cast<u32>(packing.set[index / 8] >> 8 * (index % 8) & 0xFF);
        if (bits == 0) return;
        const u32 negative = inside != nullptr ? inside[index] : 0;
        for (u32 next = packing.index(slot, 8 * column); bits != 0; bits &= bits - 1) {
            const i32 z = lowest_bit(bits);
            const float value =
                least(static_cast<float>(scratch[scratch_index(slot, column, z)] * scale), limit);
            values[next++] = (negative >> z & 1) != 0 ? -greatest(value, FLT_MIN) : value;
        }
    }
};

/// Over words.
struct UniteMasks {
    const u64* from;
    u64* into;

    VX_HOST_DEVICE void operator()(u64 word) const { into[word] |= from[word]; }
};

}  // namespace voxelize
