// A chunk as steps see it.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

inline Range all_bricks(Point dims) { return {{0, 0, 0}, (dims - 1) >> 3}; }

/// The marked bricks of a tile, in the order of their keys.
struct BrickList {
    const BrickKey* keys;
    u64 count;
    Range tile;
    Point dims;

    [[nodiscard]] VX_HOST_DEVICE Point brick(u64 slot) const { return brick_of(keys[slot]); }
    [[nodiscard]] VX_HOST_DEVICE i32 gap(u64 slot) const {
        return gap_above(keys, count, slot, tile.high.z);
    }

    /// The lowest voxel of column `index % 64` of slot `index / 64`.
    [[nodiscard]] VX_HOST_DEVICE Point column_bottom(u64 index) const {
        return voxel_in_brick(brick(index / brick_columns), index % brick_columns * 8);
    }

    /// The slot of the brick, or of the nearest one below it in its column, or else `count`.
    [[nodiscard]] VX_HOST_DEVICE u64 at_or_below(Point wanted) const {
        const u64 after = upper_bound(keys, static_cast<u32>(count), key_of(wanted));
        return after > 0 && same_column(keys[after - 1], key_of(wanted)) ? after - 1 : count;
    }
};

/// Where each set voxel's values are, in arrays that hold those of set voxels alone.
struct Packing {
    const u64* set;
    const u32* offsets;

    [[nodiscard]] VX_HOST_DEVICE bool has(u64 slot, u32 bit) const {
        return is_set(set + slot * brick_words, bit);
    }
    [[nodiscard]] VX_HOST_DEVICE u32 index(u64 slot, u32 bit) const {
        return offsets[slot] + rank_in_brick(set + slot * brick_words, bit);
    }
};

}  // namespace voxelize
