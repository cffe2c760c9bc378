// Where in a brick an open mesh's field is kept, and how it is carried along lines of centres.
#pragma once

#include "geometry/brick.hpp"

namespace voxelize {

/// `Side` of a brick's centres along each axis: all 8, or 4 that leave none over a voxel away.
template <i32 Side>
struct BrickSamples {
    static constexpr u32 count = Side * Side * Side;

    VX_HOST_DEVICE static i32 centre_of(i32 sample) {
        return Side == 8 ? sample : 2 * sample + sample / 2;
    }
    VX_HOST_DEVICE static Point voxel_of(Point sample) {
        return {centre_of(sample.x), centre_of(sample.y), centre_of(sample.z)};
    }
    VX_HOST_DEVICE static u32 place_of(Point sample) {
        return static_cast<u32>((sample.x * Side + sample.y) * Side + sample.z);
    }
    VX_HOST_DEVICE static Point sample_at(u32 place) {
        return Vector<u32>{place / (Side * Side), place / Side % Side, place % Side}.as<i32>();
    }
};

/// A line is a word whose byte i holds the jump from centre i - 1 to centre i, with its sign.
inline constexpr u32 lines_per_brick = 3 * brick_columns;

class JumpLine {
public:
    /// The one along `axis` through a voxel, of a brick's `lines`.
    VX_HOST_DEVICE JumpLine(const u64* lines, Point voxel, i32 axis) {
        const Point turned = with_last_axis(voxel, axis);
        sums_ = (lines[axis * 64 + turned.x * 8 + turned.y] + 128) * every_column;
    }

    [[nodiscard]] VX_HOST_DEVICE float up_to(i32 centre) const {
        return static_cast<float>(static_cast<i32>(sums_ >> 8 * centre & 255) - 128);
    }

    /// The field at a centre, from its values at two that are near on either side. It is not a
    /// number if the line passes through a crack.
    [[nodiscard]] VX_HOST_DEVICE float between(i32 low, float at_low, i32 high, float at_high,
                                               i32 centre) const {
        if (centre == low || centre == high) return centre == low ? at_low : at_high;
        const float start = at_low - up_to(low);
        const float drift = at_high - up_to(high) - start;
        const float share = static_cast<float>(centre - low) * (high - low == 2 ? 0.5F : 1.0F / 3);
        return magnitude(drift) > 0.75F ? NAN : start + up_to(centre) + drift * share;
    }

private:
    u64 sums_;
};

}  // namespace voxelize
