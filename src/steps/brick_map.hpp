// A tile's bricks: one bit for each place, and the running count that gives each marked one a slot.
//
//   place  = (x * size.y + y) * size.z + z       counted from the tile's low corner
//   slot   = ranks[place / 32] + the marks below it in marks[place / 32]
//   keys   [slot]          its index
//   masks  [8 slot + x]    its voxels
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

struct BrickMap {
    Range tile;
    u32* marks;
    const u32* ranks;

    [[nodiscard]] VX_SHARED u32 place_of(Point brick) const {
        const Point at = brick - tile.low;
        return static_cast<u32>((at.x * tile.size().y + at.y) * tile.size().z + at.z);
    }

    [[nodiscard]] VX_SHARED Point brick_at(u32 place) const {
        const Vector<u32> size = tile.size().as<u32>();
        const u32 column = place / size.z;
        return tile.low + Vector<u32>{column / size.y, column % size.y, place % size.z}.as<i32>();
    }

    /// Most marks repeat a neighbour's, and looking first is cheaper than an atomic.
    VX_SHARED void mark(u32 place) const {
        u32* word = &marks[place / 32];
        const u32 bit = 1U << place % 32;
        if ((VX_ATOMIC(*word, atomic_load(word)) & bit) == 0) atomic_or(word, bit);
    }

    [[nodiscard]] VX_SHARED u32 slot_of(u32 place) const {
        return ranks[place / 32] + count_bits(marks[place / 32] & ((1U << place % 32) - 1));
    }

    [[nodiscard]] VX_SHARED u32 slot_of(Point brick) const { return slot_of(place_of(brick)); }
};

/// Over the words of the map.
struct ListBricks {
    BrickMap map;
    BrickKey* keys;

    VX_SHARED void operator()(u64 word) const {
        u32 marks = map.marks[word];
        if (marks == 0) return;
        for (u32 slot = map.ranks[word]; marks != 0; marks &= marks - 1) {
            keys[slot++] = key_of(
                map.brick_at(static_cast<u32>(word) * 32 + static_cast<u32>(lowest_bit(marks))));
        }
    }
};

/// The marked bricks of a tile, in the order of their keys.
struct BrickList {
    const BrickKey* keys;
    u64 count;
    Range tile;
    Point dims;

    [[nodiscard]] VX_SHARED Point brick(u64 slot) const { return brick_of(keys[slot]); }
    [[nodiscard]] VX_SHARED i32 gap(u64 slot) const {
        return gap_above(keys, count, slot, tile.high.z);
    }

    /// The lowest voxel of column `index % 64` of slot `index / 64`.
    [[nodiscard]] VX_SHARED Point column_bottom(u64 index) const {
        return voxel_in_brick(brick(index / brick_columns), index % brick_columns * 8);
    }

    /// The slot of the brick, or of the nearest one below it in its column, or else `count`.
    [[nodiscard]] VX_SHARED u64 at_or_below(Point wanted) const {
        const u64 after = count_up_to(keys, count, key_of(wanted));
        return after > 0 && same_column(keys[after - 1], key_of(wanted)) ? after - 1 : count;
    }
};

}  // namespace voxelize
