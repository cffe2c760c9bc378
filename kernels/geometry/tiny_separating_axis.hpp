// The separating-axis test for a triangle whose box is at most 3 voxels a side, with no loop.
//
// An axis separates a voxel if the voxel's corner that is furthest along it falls short of the
// triangle. A corner on the outside of the box never does, unless another axis separates too. So
// only the 8 inner lattice points are tested, and each rules out the one voxel that it is such a
// corner of.
#pragma once

#include "geometry/triangle.hpp"

namespace voxelize {

inline constexpr i32 tiny_side = 3;

/// A set of the box's voxels, as bits 9x + 3y + z.
using TinyMask = u32;

/// `Side` is at least the box's longest.
template <i32 Side>
class TinyOverlap {
    static_assert(Side <= tiny_side);

public:
    /// `box` is the triangle's `voxels_meeting`, and not empty.
    VX_HOST_DEVICE TinyOverlap(const Triangle& triangle, const Range& box, i32 margin)
        : t_(triangle, (box.low + 1) * voxel_units), size_(box.size()), margin_(margin) {}

    [[nodiscard]] VX_HOST_DEVICE TinyMask voxels() const {
        const TinyMask in_box =
            first_along<0>(size_.x) * first_along<1>(size_.y) * first_along<2>(size_.z);
        return in_box &
               ~(beside_outline<0>() | beside_outline<1>() | beside_outline<2>() | beside_plane());
    }

private:
    VX_HOST_DEVICE static constexpr i32 stride(i32 axis) {
        return axis == 0 ? 9 : axis == 1 ? 3 : 1;
    }

    /// A line of voxels from the corner. The product of such lines is the box that they span.
    template <i32 Axis>
    VX_HOST_DEVICE static constexpr TinyMask first_along(i32 count) {
        constexpr TinyMask line = 1U | 1U << stride(Axis) | 1U << 2 * stride(Axis);
        return line >> stride(Axis) * (tiny_side - count);
    }

    /// Shifts in the sign of `value` at the inner points on these axes, from the last to the first,
    /// each with as many bits as lie before the next. `rise` is its growth from point to point.
    template <i32 Gap, i32 Axis, i32... Others>
    VX_HOST_DEVICE static TinyMask shift_in_signs(TinyMask bits, i32 value, Point rise) {
        constexpr i32 span = (0 + ... + stride(Others));
        const i32 next = value + rise[Axis];
        if constexpr (sizeof...(Others) == 0) {
            return shifted_in<Gap>(shifted_in<stride(Axis)>(bits, next), value);
        } else {
            bits = shift_in_signs<stride(Axis) - span, Others...>(bits, next, rise);
            return shift_in_signs<Gap, Others...>(bits, value, rise);
        }
    }

    /// The voxels just below the inner points at which a linear function is negative. `value` is
    /// that at the first.
    template <i32... Axes>
    VX_HOST_DEVICE static TinyMask below_negatives(i32 value, Point rise) {
        if constexpr (Side < 3) return shifted_in<1>(0, value);
        return shift_in_signs<1, Axes...>(0, value, rise) & (first_along<Axes>(2) * ...);
    }

    /// The voxels that an edge separates, seen along the axis.
    template <i32 Along>
    [[nodiscard]] VX_HOST_DEVICE TinyMask beside_outline() const {
        constexpr i32 u = Along == 0 ? 1 : 0;
        constexpr i32 v = Along == 2 ? 1 : 2;
        const i32 turn = (t_.normal[Along] < 0) == (Along == 1) ? 1 : -1;
        // Touching separates, but an edge of no length does not. So values count in parts, and
        // lose the edge's length, which is less than a whole.
        constexpr i32 parts = 2048;
        const i32 scale = turn * parts;
        const auto beside = [&](Point from, Point to) {
            const Point edge = to - from;
            const i32 inward = (from[u] * to[v] - from[v] * to[u]) * scale +
                               (magnitude(edge[u]) + magnitude(edge[v])) * (margin_ * parts - 1);
            const Point rise = unit(u) * (edge[v] * (scale * -voxel_units)) +
                               unit(v) * (edge[u] * (scale * voxel_units));
            // On an axis along which `inward` falls, the voxel ruled out is above the point.
            const Point signs = edge >> 31;
            const i32 shift = signs[v] * (turn * stride(u)) - signs[u] * (turn * stride(v)) +
                              (turn > 0 ? stride(u) : stride(v));
            return below_negatives<u, v>(inward, rise) << shift;
        };
        return (beside(t_.a, t_.b) | beside(t_.b, t_.c) | beside(t_.c, t_.a)) *
               first_along<Along>(tiny_side);
    }

    [[nodiscard]] VX_HOST_DEVICE TinyMask beside_plane() const {
        const i32 slope = sum(magnitudes(t_.normal));
        const i32 reach = slope * margin_ - least(slope, 1);
        const i32 depth = dot(t_.normal, t_.a);
        const Point rise = t_.normal * voxel_units;
        constexpr Point strides{stride(0), stride(1), stride(2)};
        const i32 shift = -dot(t_.normal >> 31, strides);
        return below_negatives<0, 1, 2>(reach - depth, rise) << shift |
               below_negatives<0, 1, 2>(reach + depth, rise * -1) << (sum(strides) - shift);
    }

    VX_HOST_DEVICE static Point unit(i32 axis) { return from_last_axis(Point{0, 0, 1}, axis); }

    /// From the first inner point. No value above comes to 2^31.
    LocalTriangle<SmallWidths> t_;
    Point size_;
    i32 margin_;
};

/// One layer along x of a mask, as the low bits of a brick's word.
VX_HOST_DEVICE u32 layer_of(TinyMask mask, i32 x) {
    const u32 rows = mask >> 9 * x;
    return (rows & 7) | (rows << 5 & 0x700) | (rows << 10 & 0x7'0000);
}

}  // namespace voxelize
