// The flood fill of `enclosed`: a union-find over the empty components of all bricks, and the gaps
// between bricks.
#pragma once

#include "bricks/brick_map.hpp"
#include "geometry/connected_components.hpp"
#include "grid/accessor.hpp"
#include "runtime/union_find.hpp"

namespace voxelize {

/// Node 0 is the outside, node 1 + i the gap above brick i, and the bricks' components follow.
struct Spaces {
    BrickList bricks;
    u64* set;
    const u64* component_offsets;
    UnionFind sets;
    bool is_walled = false;  ///< Whether nothing joins the outside.

    static constexpr u32 outside = 0;

    [[nodiscard]] VX_HOST_DEVICE u32 component(u64 slot, u32 number) const {
        return static_cast<u32>(1 + bricks.count + component_offsets[slot] + number);
    }

    template <class Visit>
    VX_HOST_DEVICE void for_each_component_of(u64 slot, Visit visit) const {
        for_each_component(set + slot * brick_words,
                           component_offsets[slot + 1] - component_offsets[slot], visit);
    }

    /// Gaps below a column's first brick and above its last reach the grid's border.
    [[nodiscard]] VX_HOST_DEVICE u32 gap(u64 slot) const {
        const bool is_between =
            slot + 1 < bricks.count && same_column(bricks.keys[slot], bricks.keys[slot + 1]);
        return is_between ? static_cast<u32>(1 + slot) : outside;
    }

    /// Either a brick's slot or, with a slot of `bricks.count`, the node of the space there.
    struct Place {
        u64 slot;
        u32 node;
    };

    [[nodiscard]] VX_HOST_DEVICE Place find(Point brick) const {
        const u64 slot = bricks.tile.contains(brick) ? bricks.at_or_below(brick) : bricks.count;
        if (slot < bricks.count && bricks.keys[slot] == key_of(brick)) return {slot, outside};
        return {bricks.count, gap(slot)};
    }
};

/// Over bricks.
struct CountComponents {
    const u64* set;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        u32 count = 0;
        for_each_component(set + slot * brick_words, 0, [&](u32, const BrickBits&) { ++count; });
        counts[slot] = count;
    }
};

/// Over the bricks, once for each of their six faces.
struct JoinSpaces {
    Spaces spaces;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 face = index / spaces.bricks.count;
        const u64 slot = index - face * spaces.bricks.count;
        const auto axis = static_cast<i32>(face / 2);
        const bool up = face % 2 != 0;
        const Point next =
            spaces.bricks.brick(slot) + from_last_axis(Point{0, 0, up ? 1 : -1}, axis);
        const u64 no_brick = spaces.bricks.count;

        // Of two gaps side by side, one starts beside the other.
        if (axis != 2 && spaces.bricks.gap(slot) > 0) {
            const Spaces::Place beside = spaces.find(next + Point{0, 0, 1});
            if (beside.slot == no_brick) spaces.sets.join(spaces.gap(slot), beside.node);
        }

        const Spaces::Place place = spaces.find(next);
        if (place.slot != no_brick ? !up : spaces.is_walled && place.node == Spaces::outside)
            return;
        // A face has the most doors when it is a chessboard.
        u64 doors[brick_columns / 2];
        u32 nodes[brick_columns / 2];
        u32 count = 0;
        const auto add_door = [&](u64 door, u32 node) {
            doors[count] = door;
            nodes[count++] = node;
        };
        if (place.slot == no_brick) {
            add_door(~u64{0}, place.node);
        } else {
            spaces.for_each_component_of(place.slot, [&](u32 number, const BrickBits& component) {
                const u64 door = component.side(axis, false);
                if (door != 0) add_door(door, spaces.component(place.slot, number));
            });
        }
        spaces.for_each_component_of(slot, [&](u32 number, const BrickBits& component) {
            const u64 door = component.side(axis, up);
            for (u32 i = 0; i < count; ++i) {
                if ((door & doors[i]) != 0)
                    spaces.sets.join(spaces.component(slot, number), nodes[i]);
            }
        });
    }
};

/// Over bricks.
struct FillSpaces {
    Spaces spaces;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        u64* set = spaces.set + slot * brick_words;
        spaces.for_each_component_of(slot, [&](u32 number, const BrickBits& component) {
            if (spaces.sets.root_of(spaces.component(slot, number)) == Spaces::outside) return;
            VX_UNROLL
            for (u32 x = 0; x < brick_words; ++x) set[x] |= component.words[x];
        });
        const bool is_enclosed = spaces.sets.root_of(spaces.gap(slot)) != Spaces::outside;
        runs[slot] = static_cast<u16>(is_enclosed ? spaces.bricks.gap(slot) : 0);
    }
};

/// Over the bricks of `to`, which include all that the surface is in: the filled voxels of `from`.
struct CopyFilled {
    Accessor from;
    BrickList to;
    u64* set;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const Point brick = to.brick(slot);
        const MaskReader words = from.words(from.find(brick));
        for (u32 x = 0; x < brick_words; ++x)
            set[slot * brick_words + x] = words(x) & word_within(brick * 8, x, to.dims);
        if (from.words(from.find(brick + Point{0, 0, 1}))(0) != 0)
            runs[slot] = static_cast<u16>(to.gap(slot));
    }
};

}  // namespace voxelize
