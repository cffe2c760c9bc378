// A brick is 8x8x8 voxels as eight 64-bit words: word x, bit 8y + z. Byte 8x + y is a column.
#pragma once

#include "geometry/triangle.hpp"

namespace voxelize {

inline constexpr u32 brick_words = 8;
inline constexpr u32 brick_columns = 64;
inline constexpr u32 brick_voxels = 512;

/// The bit z = 0 of each of a word's eight columns.
inline constexpr u64 every_column = 0x0101'0101'0101'0101;

/// A brick's words, as a GPU moves them fastest.
struct alignas(16) BrickWords {
    u64 words[brick_words];

    [[nodiscard]] VX_HOST_DEVICE u32 count() const {
        u32 bits = 0;
        for (const u64 word : words) bits += count_bits(word);
        return bits;
    }
};

VX_HOST_DEVICE BrickWords words_of(const u64* masks, u64 slot) {
    return reinterpret_cast<const BrickWords*>(masks)[slot];
}

/// Per-voxel scratch keeps a layer's 64 columns together, since a thread takes a column.
VX_HOST_DEVICE u64 scratch_index(u64 slot, u64 column, u64 z) {
    return slot * brick_voxels + z * brick_columns + column;
}

/// A brick's index, packed so that keys sort by x, then y, then z.
using BrickKey = u64;

VX_HOST_DEVICE BrickKey key_of(Point brick) {
    return static_cast<u64>(brick.x) << 32 | static_cast<u64>(brick.y) << 16 |
           static_cast<u64>(brick.z);
}

VX_HOST_DEVICE Point brick_of(BrickKey key) {
    return {static_cast<i32>(key >> 32), static_cast<i32>(key >> 16 & 0xFFFF),
            static_cast<i32>(key & 0xFFFF)};
}

VX_HOST_DEVICE bool same_column(BrickKey a, BrickKey b) { return a >> 16 == b >> 16; }

VX_HOST_DEVICE Range voxels_of(const Range& bricks) {
    return {bricks.low * 8, bricks.high * 8 + 7};
}
VX_HOST_DEVICE Range voxels_of(Point brick) { return voxels_of(Range{brick, brick}); }

VX_HOST_DEVICE u32 bit_in_brick(Point voxel) {
    return static_cast<u32>((voxel.x & 7) << 6 | (voxel.y & 7) << 3 | (voxel.z & 7));
}

VX_HOST_DEVICE Point voxel_in_brick(Point brick, u32 bit) {
    return brick * 8 + Vector<u32>{bit >> 6, bit >> 3 & 7, bit & 7}.as<i32>();
}

VX_HOST_DEVICE bool is_set(const u64* words, u32 bit) {
    return (words[bit / 64] >> bit % 64 & 1) != 0;
}

/// How many of the brick's voxels before `bit` are set.
VX_HOST_DEVICE u32 rank_in_brick(const u64* words, u32 bit) {
    u32 rank = count_bits(words[bit / 64] & ((u64{1} << bit % 64) - 1));
    for (u32 word = 0; word < bit / 64; ++word) rank += count_bits(words[word]);
    return rank;
}

/// Undoes `rank_in_brick` for a set voxel.
VX_HOST_DEVICE u32 bit_of_rank(const u64* words, u32 rank) {
    u32 word = 0;
    for (; count_bits(words[word]) <= rank; ++word) rank -= count_bits(words[word]);
    u32 bit = 0;
    for (u32 step = 32; step > 0; step /= 2) {
        if (count_bits(words[word] << (64 - bit - step)) <= rank) bit += step;
    }
    return 64 * word + bit;
}

/// The bits of the column that starts at voxel `bottom` which lie within `dims`.
VX_HOST_DEVICE u32 column_within(Point bottom, Point dims) {
    if (bottom.x >= dims.x || bottom.y >= dims.y) return 0;
    return (1U << least(dims.z - bottom.z, 8)) - 1;
}

/// The same for word `x` of the brick that starts at voxel `origin`.
VX_HOST_DEVICE u64 word_within(Point origin, u32 x, Point dims) {
    const Point room = lower(dims - origin, Point{8, 8, 8});
    if (room.x <= static_cast<i32>(x) || room.y <= 0 || room.z <= 0) return 0;
    return every_column * ((1U << room.z) - 1) >> 8 * (8 - room.y);
}

/// How many bricks lie between `keys[slot]` and the next one above it, or the layer above `top`.
VX_HOST_DEVICE i32 gap_above(const BrickKey* keys, u64 count, u64 slot, i32 top) {
    const bool has_next = slot + 1 < count && same_column(keys[slot], keys[slot + 1]);
    return (has_next ? brick_of(keys[slot + 1]).z : top + 1) - brick_of(keys[slot]).z - 1;
}

/// The voxels of the `run` bricks above `brick`.
VX_HOST_DEVICE Range run_above(Point brick, i32 run, Point dims) {
    return voxels_of(Range{brick + Point{0, 0, 1}, brick + Point{0, 0, run}}) &
           Range{{0, 0, 0}, dims - 1};
}

/// How many of the sorted values are at most `value`. A `u32` count spares a GPU 64-bit sums.
template <class T, class Count>
VX_HOST_DEVICE u64 upper_bound(const T* sorted, Count count, u64 value) {
    if (count == 0) return 0;
    Count last = 0;
    // The turns do not depend on the value, so a warp's threads take them together.
    for (; count > 1; count -= count / 2) {
        if (sorted[last + count / 2] <= value) last += count / 2;
    }
    return last + (sorted[last] <= value ? 1 : 0);
}

}  // namespace voxelize
