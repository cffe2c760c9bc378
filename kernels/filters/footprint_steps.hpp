// Where a grid varies, and which bricks of another grid that reaches.
#pragma once

#include "bricks/brick_map.hpp"
#include "filters/voxel_reader.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// A brick is empty, mixed, or else full of the part whose label this is.
using BrickState = u32;
inline constexpr BrickState empty_state = 0, mixed_state = ~0U;

/// Over bricks.
struct FindBrickStates {
    GridView grid;
    bool is_bare;  ///< Occupancy with no channel, whose set voxels are all alike.
    BrickState* states;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const Accessor& held = grid.held.held;
        const u32 count = words_of(held.set, slot).count();
        const bool has_fields = !is_bare && words_of(grid.volume.active, slot).count() != 0;
        states[slot] = has_fields || count % brick_voxels != 0 ? mixed_state
                       : count == 0                            ? empty_state
                                                               : label_of_full(slot);
    }

private:
    [[nodiscard]] VX_HOST_DEVICE BrickState label_of_full(u64 slot) const {
        if (grid.held.labels == nullptr) return 1;
        const u16* const labels = grid.held.labels + grid.held.offsets[slot * brick_words];
        for (u32 i = 1; i < brick_voxels; ++i) {
            if (labels[i] != labels[0]) return mixed_state;
        }
        return labels[0];
    }
};

/// The mixed bricks, and the full ones beside a brick of another state, as boxes of voxels.
struct VaryingBricks {
    using Item = Range;

    GridView grid;
    const BrickState* states;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 slot, Visit visit) const {
        const Accessor& bricks = grid.held.held;
        const Point bottom = bricks.brick(slot);
        const i32 top = bottom.z + (bricks.runs != nullptr ? bricks.runs[slot] : 0);
        for (Point brick = bottom; brick.z <= top; ++brick.z) {
            const bool is_listed = brick.z == bottom.z;
            const BrickState own = state_at({static_cast<u32>(slot), is_listed ? 0U : 1U});
            if (own == empty_state) continue;
            bool varies = own == mixed_state;
            i32 alike_until = is_listed ? brick.z : top - 1;
            VX_NO_UNROLL
            for (i32 side = 0; side < 6 && !varies; ++side) {
                const Point beside = brick + along(side / 2) * (side % 2 == 0 ? -1 : 1);
                const BrickPlace place = grid.bricks.place_of(beside);
                const BrickState other = state_at(place);
                const i32 last = place.is_in_run != 0
                                     ? bricks.brick(place.slot).z + bricks.runs[place.slot]
                                     : brick.z;
                varies = other != own && other != mixed_state;
                if (side < 4) alike_until = least(alike_until, last);
            }
            if (varies) visit(voxels_of(brick) & bricks.voxels);
            if (!varies) brick.z = greatest(brick.z, alike_until);
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE BrickState state_at(BrickPlace place) const {
        if (place.is_in_run == 0) return place.is_listed() ? states[place.slot] : empty_state;
        return grid.held.labels != nullptr ? grid.held.run_labels[place.slot] : 1;
    }
};

/// From one grid's voxels, counted from its corner, to another's.
struct LatticeMap {
    Vector<Real3> axes{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    Real3 offset{0, 0, 0};

    [[nodiscard]] VX_HOST_DEVICE Real3 operator()(Real3 point) const {
        return offset + (axes.x * point.x + axes.y * point.y + axes.z * point.z);
    }

    /// The voxels that those of the box overlap.
    [[nodiscard]] VX_HOST_DEVICE Range operator()(const Range& box) const {
        const Real3 half = box.size().as<double>() / 2;
        const Real3 middle = (*this)(box.low.as<double>() + half);
        const Real3 reach = magnitudes(axes.x) * half.x + magnitudes(axes.y) * half.y +
                            magnitudes(axes.z) * half.z - 1e-7;
        return {voxel_at(middle - reach), voxel_at(middle + reach)};
    }

    VX_HOST_DEVICE static Point voxel_at(Real3 point) {
        const auto whole = [](double at) {
            return static_cast<i32>(floor(clamped(at, -1e8, 1e8)));
        };
        return {whole(point.x), whole(point.y), whole(point.z)};
    }
};

/// How the voxels of one grid bear on those of another.
struct Influence {
    Point margin{0, 0, 0};  ///< In the first grid's voxels.
    LatticeMap map{};
};

/// Over boxes. One below the tile marks its floor, from which a run may have to start.
struct MarkInfluenced {
    const Range* boxes;
    Influence influence;
    BrickMap map;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Range box = boxes[index];
        Range voxels =
            influence.map(Range{box.low - influence.margin, box.high + influence.margin});
        voxels.high.z = greatest(voxels.high.z, 0);
        for_each_point(Range{voxels.low >> 3, voxels.high >> 3} & map.tile,
                       [&](Point brick) { map.mark(map.place_of(brick)); });
    }
};

/// The box of the bits of a brick's words.
VX_HOST_DEVICE Range box_of_bits(Point brick, const BrickWords& bits) {
    u32 xs = 0;
    u64 all = 0;
    VX_UNROLL
    for (u32 x = 0; x < brick_words; ++x) {
        xs |= bits.words[x] != 0 ? 1U << x : 0;
        all |= bits.words[x];
    }
    u32 ys = 0;
    u32 zs = 0;
    VX_UNROLL
    for (u32 y = 0; y < 8; ++y) {
        const auto column = static_cast<u32>(all >> 8 * y & 0xFF);
        ys |= column != 0 ? 1U << y : 0;
        zs |= column;
    }
    const auto highest = [](u32 byte) {
        byte |= byte >> 1;
        byte |= byte >> 2;
        return static_cast<i32>(count_bits(byte | byte >> 4)) - 1;
    };
    return {brick * 8 + Point{lowest_bit(xs), lowest_bit(ys), lowest_bit(zs)},
            brick * 8 + Point{highest(xs), highest(ys), highest(zs)}};
}

/// That box for each brick that has a bit.
struct MarkedBoxes {
    using Item = Range;

    const BrickKey* keys;
    const u64* masks;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 slot, Visit visit) const {
        const BrickWords bits = words_of(masks, slot);
        if (bits.count() != 0) visit(box_of_bits(brick_of(keys[slot]), bits));
    }
};

/// Over bricks: the box of all that is set, active or inside.
struct BoundContents {
    using Tally = RangeTally;

    Accessor held;
    const u64* active;
    RangeTally* total;

    VX_HOST_DEVICE void operator()(u64 slot, Tally& tally) const {
        BrickWords bits = words_of(held.set, slot);
        for (u32 x = 0; x < brick_words; ++x) bits.words[x] |= active[slot * brick_words + x];
        const Point brick = held.brick(slot);
        if (bits.count() != 0) tally.add(box_of_bits(brick, bits));
        if (held.runs != nullptr && held.runs[slot] != 0)
            tally.add(run_above(brick, held.runs[slot], held.voxels.size()));
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { tally.commit_to(total); }
};

}  // namespace voxelize
