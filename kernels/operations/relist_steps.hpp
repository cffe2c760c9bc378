// Listing bricks that lay in runs.
#pragma once

#include "grid/chunk.hpp"
#include "runtime/pairs.hpp"

namespace voxelize {

struct DistinctKeys {
    using Item = BrickKey;

    SortedPairs sorted;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        if (index == 0 || sorted.keys[index - 1] != sorted.keys[index]) visit(sorted.keys[index]);
    }
};

/// Over the new bricks. `inside` is null but for a level set, and the labels may be.
struct RelistBricks {
    Accessor from;
    const u64* from_inside;
    const u16* from_run_labels;
    BrickList bricks;
    u64* set;
    u64* inside;
    u16* runs;
    u16* run_labels;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const u64 source = upper_bound(from.keys, from.count, bricks.keys[slot]) - 1;
        const auto height = static_cast<i32>(bricks.keys[slot] - from.keys[source]);
        for (u32 x = 0; x < brick_words; ++x) {
            const u64 full = word_within(bricks.brick(slot) * 8, x, bricks.dims);
            const u64 old_word = source * brick_words + x;
            const u64 word = slot * brick_words + x;
            set[word] = height == 0 ? from.set[old_word] : inside == nullptr ? full : 0;
            if (inside != nullptr) inside[word] = height == 0 ? from_inside[old_word] : full;
        }
        runs[slot] = static_cast<u16>(least(from.runs[source] - height, bricks.gap(slot)));
        if (run_labels != nullptr) run_labels[slot] = from_run_labels[source];
    }
};

/// Over the words of the new bricks. `run_labels` is null but for the field of labels.
struct RepackField {
    Accessor from;
    const u32* from_offsets;
    PlainField field;
    const u16* run_labels;
    const BrickKey* keys;
    Packing packing;
    u8* out;

    VX_HOST_DEVICE void operator()(u64 word) const {
        const u64 slot = word / brick_words;
        const u64 first = packing.index(slot, 64 * (word % brick_words));
        const u32 bytes = count_bits(packing.set[word]) * field.bytes;
        u8* const to = out + first * field.bytes;
        const BrickHandle source = from.find(brick_of(keys[slot]));
        if (is_listed(source)) {
            const u8* own =
                field.stored + (from_offsets[source] + first - packing.offsets[slot]) * field.bytes;
            for (u32 i = 0; i < bytes; ++i) to[i] = own[i];
            return;
        }
        const u8* plain =
            run_labels != nullptr ? reinterpret_cast<const u8*>(run_labels + slot) : field.element;
        for (u32 i = 0; i < bytes; ++i) to[i] = plain[i % field.bytes];
    }
};

}  // namespace voxelize
