// The rooms of a brick: its sets of empty voxels that face-to-face steps connect.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

struct BrickBits {
    u64 words[brick_words];

    [[nodiscard]] VX_HOST_DEVICE bool any() const {
        u64 all = 0;
        VX_UNROLL
        for (const u64 word : words) all |= word;
        return all != 0;
    }

    /// Its highest or lowest layer along `axis`, in an order that is the same for both.
    [[nodiscard]] VX_HOST_DEVICE u64 side(i32 axis, bool up) const {
        if (axis == 0) return up ? words[7] : words[0];
        const u64 layer = axis == 1 ? 0xFF : every_column;
        const u32 shift = !up ? 0 : axis == 1 ? 56 : 7;
        u64 bits = 0;
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x)
            bits |= (words[x] >> shift & layer) << (axis == 1 ? 8 * x : x);
        return bits;
    }
};

/// Grows `room` to all of `open` that it is connected to.
VX_HOST_DEVICE void spread(BrickBits& room, const BrickBits& open) {
    for (bool grew = true; grew;) {
        grew = false;
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) {
            const u64 here = room.words[x];
            u64 near = here | here << 8 | here >> 8;
            if (x > 0) near |= room.words[x - 1];
            if (x < 7) near |= room.words[x + 1];
            near &= open.words[x];
            near |= (near << 1 & ~every_column) | (near & ~every_column) >> 1;
            room.words[x] = near & open.words[x];
            grew = grew || room.words[x] != here;
        }
    }
}

/// Calls `visit(number, room)` for the rooms between a brick's set voxels, always in one order.
/// `count` is how many there are, which spares finding the last, or 0 if that is not known.
template <class Visit>
VX_HOST_DEVICE void for_each_room(const u64* set, u64 count, Visit visit) {
    BrickBits open{};
    VX_UNROLL
    for (u32 x = 0; x < brick_words; ++x) open.words[x] = ~set[x];
    for (u32 number = 0; open.any(); ++number) {
        BrickBits room{};
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) {
            if (!room.any()) room.words[x] = open.words[x] & (0 - open.words[x]);
        }
        if (number + 1 == count) room = open;
        if (number + 1 != count) spread(room, open);
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) open.words[x] &= ~room.words[x];
        visit(number, room);
    }
}

}  // namespace voxelize
