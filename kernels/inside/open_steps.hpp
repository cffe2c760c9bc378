// The inside of an open mesh, in its bricks.
//
// The winding number jumps by exact crossings, and is smooth between them. So it is summed at a
// brick's corners alone, and carried along lines of centres to its edges, faces and middle in turn.
// A voxel whose lines leave it in doubt, as by a crack or near a half, gets a sum of its own.
#pragma once

#include "geometry/winding_tree.hpp"
#include "inside/steps.hpp"

namespace voxelize {

/// A line is a word whose byte i holds the jump from centre i - 1 to centre i, with its sign.
inline constexpr u32 lines_per_brick = 3 * brick_columns;

/// Over contacts, three times.
struct AddLineJumps {
    Contacts work;
    Weights weights;
    u64* lines;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const i32 axis = index < work.count ? 0 : index < 2 * work.count ? 1 : 2;
        const u64 own = static_cast<u64>(axis);
        for_each_step(work, index - own * work.count, weights, axis, [&](u32 slot, i32 weight) {
            return [first = lines + u64{slot} * lines_per_brick + own * brick_columns, weight](
                       i32 line, i32 at, i32 step) {
                if (at > 0)
                    atomic_add(first + line, static_cast<u64>(i64{weight} * step) << 8 * at);
            };
        });
    }
};

/// Over the eight corners of each brick, and then over bricks for the gaps above them.
struct SumCorners {
    BrickList bricks;
    WindingField field;
    float* windings;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const bool is_gap = index >= 8 * bricks.count;
        const u64 slot = is_gap ? index - 8 * bricks.count : index / 8;
        if (is_gap && bricks.gap(slot) == 0) return;
        const Point within =
            is_gap ? Point{4, 4, 12}
                   : Vector<u64>{index >> 2 & 1, index >> 1 & 1, index & 1}.as<i32>() * 7;
        const float winding = field.at(voxel_centre(bricks.brick(slot) * 8 + within));
        if (!is_gap) {
            windings[slot * brick_voxels + bit_in_brick(within)] = winding;
        } else if (field.depth(winding) >= 0) {
            runs[slot] = static_cast<u16>(bricks.gap(slot));
        }
    }
};

/// Over bricks.
struct BoundBends {
    BrickList bricks;
    Tree<RimNode> rim;
    float* bends;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        bends[slot] = bend_within(rim, bricks.brick(slot));
    }
};

/// Over the voxels of each brick that lie between known ones on `Lines` axes.
template <u32 Lines>
struct CarryWindings {
    static constexpr u32 per_brick = Lines == 1 ? 72 : 216;

    WindingField field;
    const u64* lines;
    const float* bends;  ///< Null unless the field is strict.
    float* windings;
    ListView<u32> doubtful;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / per_brick;
        const Point voxel = voxel_at(static_cast<i32>(index % per_brick));
        const auto place = static_cast<u32>(slot * brick_voxels + bit_in_brick(voxel));
        Estimates found;
        VX_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            if (voxel[axis] != 0 && voxel[axis] != 7) follow(slot, place, voxel, axis, found);
        }
        const float winding = (found.low + found.high) / 2;
        windings[place] = winding;
        if (!is_sure(found, magnitude(field.depth(winding)), slot)) doubtful.append(place);
    }

private:
    struct Estimates {
        u32 count = 0;
        float low = 1e9F, high = -1e9F;
        float drift = 0;  ///< The most that a line changes by, but for its jumps.
    };

    VX_HOST_DEVICE static Point voxel_at(i32 i) {
        if constexpr (Lines == 1)
            return from_last_axis(Point{i / 12 % 2 * 7, i / 6 % 2 * 7, i % 6 + 1}, i / 24);
        if constexpr (Lines == 2)
            return from_last_axis(Point{i / 6 % 6 + 1, i % 6 + 1, i / 36 % 2 * 7}, i / 72);
        return Point{i / 36, i / 6 % 6, i % 6} + 1;
    }

    VX_HOST_DEVICE void follow(u64 slot, u32 place, Point voxel, i32 axis, Estimates& found) const {
        const Point turned = with_last_axis(voxel, axis);
        const u64 line =
            lines[slot * lines_per_brick + static_cast<u32>(axis * 64 + turned.x * 8 + turned.y)];
        const u64 sums = line * every_column + 128 * every_column;
        const auto jumps_up_to = [&](i32 at) {
            return static_cast<float>(static_cast<i32>(sums >> 8 * at & 255) - 128);
        };
        const u32 stride = 64U >> 3 * axis;
        const float* start = windings + (place - static_cast<u32>(turned.z) * stride);
        const float drift = start[7 * stride] - *start - jumps_up_to(7);
        // A line that misses a whole jump went through a crack, and says nothing.
        if (magnitude(drift) > 0.75F && magnitude(drift - rintf(drift)) < 0.25F && !field.is_strict)
            return;
        const float estimate =
            *start + jumps_up_to(turned.z) + drift * (static_cast<float>(turned.z) * (1.0F / 7));
        found = {found.count + 1, least(found.low, estimate), greatest(found.high, estimate),
                 greatest(found.drift, magnitude(drift))};
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_sure(const Estimates& found, float margin,
                                              u64 slot) const {
        const float spread = found.high - found.low;
        if (field.is_strict) return bends[slot] < 1 && margin > 3 * bends[slot] + spread + 0.005F;
        if (found.count < least(Lines, 2U)) return false;
        if (found.drift < 0.25F && spread < 0.25F &&
            margin > found.drift + 2 * spread + (Lines == 1 ? 0.05F : 0))
            return true;
        // Where all is this smooth, the half is found to within a voxel.
        return Lines > 1 && found.drift < 0.05F && spread < 0.002F + found.drift / 8;
    }
};

/// Over a list of voxels.
struct SumDoubtful {
    BrickList bricks;
    WindingField field;
    ListView<u32> doubtful;
    float* windings;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return *doubtful.length; }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u32 place = doubtful.items[index];
        windings[place] = field.at(
            voxel_centre(voxel_in_brick(bricks.brick(place / brick_voxels), place % brick_voxels)));
    }
};

/// Over the columns of bricks: adds to what `inside` holds.
struct MaskWindings {
    struct alignas(16) Column {
        float windings[8];
    };

    BrickList bricks;
    WindingField field;
    const float* windings;
    u8* inside;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Column column = reinterpret_cast<const Column*>(windings)[index];
        u32 bits = 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) bits |= field.depth(column.windings[z]) >= 0 ? 1U << z : 0;
        inside[index] = static_cast<u8>(
            inside[index] | (bits & column_within(bricks.column_bottom(index), bricks.dims)));
    }
};

}  // namespace voxelize
