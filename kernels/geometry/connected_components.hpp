// The 6-connected components of a brick's empty voxels.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

struct alignas(16) BrickBits {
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

/// Grows `component` to all of `open` that it is connected to.
VX_HOST_DEVICE void spread(BrickBits& component, const BrickBits& open) {
    for (bool grew = true; grew;) {
        grew = false;
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) {
            const u64 here = component.words[x];
            u64 near = here | here << 8 | here >> 8;
            if (x > 0) near |= component.words[x - 1];
            if (x < 7) near |= component.words[x + 1];
            near &= open.words[x];
            near |= (near << 1 & ~every_column) | (near & ~every_column) >> 1;
            component.words[x] = near & open.words[x];
            grew = grew || component.words[x] != here;
        }
    }
}

/// Calls `visit(number, component)` for each component, always in the same order.
/// `count` is how many there are, which spares finding the last, or 0 if that is not known.
template <class Visit>
VX_HOST_DEVICE void for_each_component(const u64* set, u64 count, Visit visit) {
    BrickBits open{};
    VX_UNROLL
    for (u32 x = 0; x < brick_words; ++x) open.words[x] = ~set[x];
    for (u32 number = 0; open.any(); ++number) {
        BrickBits component{};
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) {
            if (!component.any()) component.words[x] = open.words[x] & (0 - open.words[x]);
        }
        if (number + 1 == count) component = open;
        if (number + 1 != count) spread(component, open);
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) open.words[x] &= ~component.words[x];
        visit(number, component);
    }
}

}  // namespace voxelize
