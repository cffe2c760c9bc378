// Lists each triangle with each voxel that it sets. A rasterizer's threads reach their voxels at
// different times, so the costly work on them is done over this list instead.
#pragma once

#include "bricks/contacts.hpp"
#include "grid/chunk_views.hpp"

namespace voxelize {

/// One word, since a GPU takes as long to store each part of a longer one.
struct VoxelHit {
    static constexpr u32 slot_bits = 21;

    u64 triangle : 32;
    u64 slot : slot_bits;
    u64 bit : 9;
    u64 is_unseen : 1;  ///< The triangle's alpha is under its cutoff there.
    u64 may_vie : 1;    ///< It may be of another layer than the voxel's nearest triangle.

    [[nodiscard]] VX_HOST_DEVICE Point centre(const BrickList& bricks) const {
        return voxel_centre(voxel_in_brick(bricks.brick(slot), bit));
    }
};

/// Over contacts, and one more.
template <class Rule>
struct CountVoxelHits {
    Contacts work;
    Rule rule;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 count = 0;
        if (index < work.count)
            rule.apply(work, index,
                       [&](u32, Point, u32, u32, u64 word) { count += count_bits(word); });
        counts[index] = count;
    }
};

/// Over contacts.
template <class Rule>
struct ListVoxelHits {
    Contacts work;
    Rule rule;
    const u64* offsets;
    VoxelHit* hits;

    VX_HOST_DEVICE void operator()(u64 index) const {
        VoxelHit* next = hits + offsets[index];
        rule.apply(work, index, [&](u32 number, Point, u32 slot, u32 x, u64 word) {
            VX_NO_UNROLL
            for (; word != 0; word &= word - 1)
                *next++ = {number, slot, 64 * x + lowest_bit(word), 0, 0};
        });
    }
};

}  // namespace voxelize
