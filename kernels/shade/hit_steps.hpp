// Lists each triangle with each voxel that it sets. A rasterizer's threads reach their voxels at
// different times, so the costly work on them is done over this list instead.
#pragma once

#include "bricks/contacts.hpp"
#include "grid/chunk_views.hpp"

namespace voxelize {

struct alignas(4) VoxelHit {
    u32 triangle;
    u32 slot;
    u16 bit;
    bool is_unseen;  ///< The triangle's alpha is under its cutoff there.
    bool may_vie;    ///< It may be of another layer than the voxel's nearest triangle.

    [[nodiscard]] VX_HOST_DEVICE Point centre(const BrickList& bricks) const {
        return voxel_centre(voxel_in_brick(bricks.brick(slot), bit));
    }
};

/// Over contacts, as is the next.
template <class Rule>
struct CountVoxelHits {
    Contacts work;
    Rule rule;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 count = 0;
        rule.apply(work, index, [&](u32, Point, u32, u32, u64 word) { count += count_bits(word); });
        counts[index] = count;
    }
};

template <class Rule>
struct ListVoxelHits {
    Contacts work;
    Rule rule;
    const u64* firsts;
    VoxelHit* hits;

    VX_HOST_DEVICE void operator()(u64 index) const {
        VoxelHit* next = hits + firsts[index];
        rule.apply(work, index, [&](u32 number, Point, u32 slot, u32 x, u64 word) {
            VX_NO_UNROLL
            for (; word != 0; word &= word - 1)
                *next++ = {number, slot, static_cast<u16>(64 * x + lowest_bit(word)), false, false};
        });
    }
};

}  // namespace voxelize
