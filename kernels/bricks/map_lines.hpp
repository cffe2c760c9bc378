// The steps of a large brick map, which skip each line of words that has no marks.
#pragma once

#include "bricks/brick_map.hpp"

namespace voxelize {

/// A line's marks, as a GPU loads them fastest.
struct alignas(16) MapLine {
    u32 words[line_words];

    VX_HOST_DEVICE static MapLine& at(const BrickMap& map, u64 line) {
        return reinterpret_cast<MapLine*>(map.marks)[line];
    }
};

/// Over lines: takes the last tile's marks away.
struct WipeLines {
    BrickMap map;

    VX_HOST_DEVICE void operator()(u64 line) const {
        if (map.line_counts[line] == 0) return;
        MapLine::at(map, line) = {};
        map.line_counts[line] = 0;
    }
};

/// Over lines.
struct CountLines {
    BrickMap map;

    VX_HOST_DEVICE void operator()(u64 line) const {
        if (map.line_counts[line] == 0) return;
        const MapLine marks = MapLine::at(map, line);
        u32 count = 0;
        for (const u32 word : marks.words) count += count_bits(word);
        map.line_counts[line] = count;
    }
};

/// Over lines: ranks the words that have marks, and lists their bricks.
struct ListLines {
    ListBricks list;
    const u32* first_slots;

    VX_HOST_DEVICE void operator()(u64 line) const {
        if (list.map.line_counts[line] == 0) return;
        const MapLine marks = MapLine::at(list.map, line);
        u32 marked = 0;
        for (u32 i = 0; i < line_words; ++i) {
            if (marks.words[i] != 0) marked |= 1U << i;
        }
        for (u32 slot = first_slots[line]; marked != 0; marked &= marked - 1) {
            const u64 word = line * line_words + static_cast<u64>(lowest_bit(marked));
            list.map.ranks[word] = slot;
            list(word);
            slot += count_bits(list.map.marks[word]);
        }
    }
};

}  // namespace voxelize
