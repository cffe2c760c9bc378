// Swapping inside and outside: in masks, runs, shares and distances.
#pragma once

#include <cfloat>

#include "bricks/brick_map.hpp"

namespace voxelize {

/// Over the tile's columns of bricks. A run starts from a brick, so each needs one at its bottom.
struct MarkFloor {
    BrickMap map;

    VX_HOST_DEVICE void operator()(u64 column) const {
        map.mark(static_cast<u32>(column) * static_cast<u32>(map.tile.size().z));
    }
};

/// Over bricks. A run fills the whole gap above its brick, or none of it.
struct InvertRuns {
    BrickList bricks;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        runs[slot] = runs[slot] != 0 ? 0 : static_cast<u16>(bricks.gap(slot));
    }
};

/// Over words.
struct InvertMask {
    BrickList bricks;
    u64* mask;

    VX_HOST_DEVICE void operator()(u64 word) const {
        mask[word] = ~mask[word] & word_within(bricks.brick(word / brick_words) * 8,
                                               word % brick_words, bricks.dims);
    }
};

/// Over values. A zero inside is the least negative number.
struct NegateValues {
    float* values;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const float value = values[index];
        values[index] = value == -FLT_MIN ? 0 : -(value == 0 ? FLT_MIN : value);
    }
};

/// Over the columns of bricks.
struct InvertShares {
    BrickList bricks;
    Packing packing;
    const float* values;
    float* shares;
    u8* set;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_columns;
        const auto column = static_cast<u32>(index % brick_columns);
        u32 next = packing.index(slot, 8 * column);
        u32 bits = 0;
        for (u32 z = 0; z < 8; ++z) {
            const float share = packing.has(slot, 8 * column + z) ? 1 - values[next++] : 1;
            shares[scratch_index(slot, column, z)] = share;
            bits |= share > 0 ? 1U << z : 0;
        }
        set[index] =
            static_cast<u8>(bits & column_within(bricks.column_bottom(index), bricks.dims));
    }
};

}  // namespace voxelize
