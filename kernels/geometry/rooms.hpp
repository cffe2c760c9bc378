// The rooms of a brick: its sets of empty voxels that face-to-face steps connect.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

struct BrickBits {
    u64 words[brick_words];

    [[nodiscard]] VX_HOST_DEVICE bool any() const { return meets(*this); }

    [[nodiscard]] VX_HOST_DEVICE bool meets(const BrickBits& other) const {
        u64 shared = 0;
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) shared |= words[x] & other.words[x];
        return shared != 0;
    }

    /// The voxels of the next brick along `axis`, up or down, that these touch.
    [[nodiscard]] VX_HOST_DEVICE BrickBits across(i32 axis, bool up) const {
        BrickBits next{};
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) {
            if (axis == 1) next.words[x] = up ? words[x] >> 56 : words[x] << 56;
            if (axis == 2)
                next.words[x] = up ? words[x] >> 7 & every_column : (words[x] & every_column) << 7;
        }
        if (axis == 0 && up) next.words[0] = words[7];
        if (axis == 0 && !up) next.words[7] = words[0];
        return next;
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
