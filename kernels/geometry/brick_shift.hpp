// A brick's mask moved by one voxel, with the neighbouring brick's layer moving in.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

VX_HOST_DEVICE Point along(i32 axis) { return from_last_axis(Point{0, 0, 1}, axis); }

/// Each voxel of a word gets the bit of the one before it along y (axis 1) or z (axis 2).
VX_HOST_DEVICE u64 from_before(u64 own, u64 neighbour, i32 axis) {
    if (axis == 1) return own << 8 | neighbour >> 56;
    return (own << 1 & ~every_column) | (neighbour >> 7 & every_column);
}

/// The same from the one after it.
VX_HOST_DEVICE u64 from_after(u64 own, u64 neighbour, i32 axis) {
    if (axis == 1) return own >> 8 | neighbour << 56;
    return (own >> 1 & ~(every_column << 7)) | (neighbour & every_column) << 7;
}

/// Word `x` of the mask whose voxels have the bits of those one `step` (1 or -1) along `axis`.
/// `own(x)` and `neighbour(x)` give the words of the brick and of the one on that side.
template <class Own, class Neighbour>
VX_HOST_DEVICE u64 word_beside(const Own& own, const Neighbour& neighbour, u32 x, i32 axis,
                               i32 step) {
    if (axis != 0)
        return step < 0 ? from_before(own(x), neighbour(x), axis)
                        : from_after(own(x), neighbour(x), axis);
    const u32 next = x + static_cast<u32>(step);
    return next < brick_words ? own(next) : neighbour(next % brick_words);
}

/// The bits of word `x` of the brick at voxel `origin` whose voxels lie in `voxels`.
VX_HOST_DEVICE u64 word_in_range(Point origin, u32 x, const Range& voxels) {
    const Range own = Range{voxels.low - origin, voxels.high - origin} &
                      Range{{static_cast<i32>(x), 0, 0}, {static_cast<i32>(x), 7, 7}};
    if (own.empty()) return 0;
    const u64 columns = every_column * ((2U << own.high.z) - (1U << own.low.z));
    return columns >> 8 * (7 - own.high.y + own.low.y) << 8 * own.low.y;
}

}  // namespace voxelize
