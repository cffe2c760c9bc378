// A tile's bricks: one bit for each place, and the running count that gives each marked one a slot.
//
//   place  = (x * size.y + y) * size.z + z       counted from the tile's low corner
//   slot   = ranks[place / 32] + the marks below it in marks[place / 32]
//   keys   [slot]          its index
//   masks  [8 slot + x]    its voxels
#pragma once

#include "grid/chunk_views.hpp"

namespace voxelize {

inline constexpr u32 line_words = 32;

struct BrickMap {
    Range tile;
    u32* marks;
    u32* ranks;
    u32* line_counts;  ///< In a large map, not zero for each line of words that has marks.

    /// How far apart the places of two bricks are.
    [[nodiscard]] VX_HOST_DEVICE u32 places_over(Point step) const {
        return static_cast<u32>((step.x * tile.size().y + step.y) * tile.size().z + step.z);
    }

    [[nodiscard]] VX_HOST_DEVICE u32 place_of(Point brick) const {
        return places_over(brick - tile.low);
    }

    [[nodiscard]] VX_HOST_DEVICE Point brick_at(u32 place) const {
        const Vector<u32> size = tile.size().as<u32>();
        const u32 column = place / size.z;
        return tile.low + Vector<u32>{column / size.y, column % size.y, place % size.z}.as<i32>();
    }

    /// Most marks repeat a neighbour's, and looking first is cheaper than an atomic.
    VX_HOST_DEVICE void mark_bits(u32 word, u32 bits) const {
        const u32 seen = relaxed_load(&marks[word]);
        if ((~seen & bits) == 0) return;
        atomic_or(&marks[word], bits);
        if (seen == 0 && line_counts != nullptr) atomic_or(&line_counts[word / line_words], 1U);
    }

    VX_HOST_DEVICE void mark(u32 place) const { mark_bits(place / 32, 1U << place % 32); }

    [[nodiscard]] VX_HOST_DEVICE bool is_marked(u32 place) const {
        return (marks[place / 32] >> place % 32 & 1) != 0;
    }

    /// Marks a box of a few bricks a side, a column at a time, and returns how many it has.
    [[nodiscard]] VX_HOST_DEVICE u32 mark_all(const Range& bricks) const {
        if (bricks.empty()) return 0;
        const Vector<u32> size = bricks.size().as<u32>();
        const auto per_y = static_cast<u32>(tile.size().z);
        const u32 next_x = (static_cast<u32>(tile.size().y) - size.y) * per_y;
        const u32 column = (1U << size.z) - 1;
        u32 place = place_of(bricks.low);
        // One flat loop, since a warp's threads wait for the longest of each nested one.
        VX_NO_UNROLL
        for (u32 left = size.x * size.y, y = 0; left > 0; --left) {
            const u64 bits = u64{column} << place % 32;
            mark_bits(place / 32, static_cast<u32>(bits));
            if (bits >> 32 != 0) mark_bits(place / 32 + 1, static_cast<u32>(bits >> 32));
            y = y + 1 == size.y ? 0 : y + 1;
            place += per_y + (y == 0 ? next_x : 0);
        }
        return size.x * size.y * size.z;
    }

    [[nodiscard]] VX_HOST_DEVICE u32 slot_of(u32 place) const {
        return ranks[place / 32] + count_bits(marks[place / 32] & ((1U << place % 32) - 1));
    }

    [[nodiscard]] VX_HOST_DEVICE u32 slot_of(Point brick) const { return slot_of(place_of(brick)); }
};

/// Over the words of the map.
struct ListBricks {
    BrickMap map;
    BrickKey* keys;

    VX_HOST_DEVICE void operator()(u64 word) const {
        u32 marks = map.marks[word];
        if (marks == 0) return;
        const auto first = static_cast<u32>(word) * 32;
        const Point start = map.brick_at(first);
        for (u32 slot = map.ranks[word]; marks != 0; marks &= marks - 1) {
            // Most words lie within one column, which spares the divisions.
            Point brick = start + Point{0, 0, lowest_bit(marks)};
            if (brick.z > map.tile.high.z)
                brick = map.brick_at(first + static_cast<u32>(lowest_bit(marks)));
            keys[slot++] = key_of(brick);
        }
    }
};

}  // namespace voxelize
