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
    BrickBits* components;
    u32* owners;  ///< The slot of each component.
    UnionFind sets;
    bool is_walled = false;  ///< Whether nothing joins the outside.

    static constexpr u32 outside = 0;

    [[nodiscard]] VX_HOST_DEVICE u32 node_of(u64 component) const {
        return static_cast<u32>(1 + bricks.count + component);
    }

    /// Calls `visit(node, voxels)`.
    template <class Visit>
    VX_HOST_DEVICE void for_each_component_of(u64 slot, Visit visit) const {
        for (u64 own = component_offsets[slot], end = component_offsets[slot + 1]; own < end; ++own)
            visit(node_of(own), components[own]);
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

/// Over bricks.
struct ListComponents {
    Spaces spaces;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const u64 first = spaces.component_offsets[slot];
        for_each_component(spaces.set + slot * brick_words,
                           spaces.component_offsets[slot + 1] - first,
                           [&](u32 number, const BrickBits& own) {
                               spaces.components[first + number] = own;
                               spaces.owners[first + number] = static_cast<u32>(slot);
                           });
    }
};

/// Over the six faces of each node but the outside.
struct JoinSpaces {
    Spaces spaces;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto axis = static_cast<i32>(index % 6 / 2);
        const bool up = index % 2 != 0;
        const Point step = from_last_axis(Point{0, 0, up ? 1 : -1}, axis);
        const u64 no_brick = spaces.bricks.count;
        if (const u64 slot = index / 6; slot < no_brick) {
            // Of two gaps side by side, one starts beside the other.
            if (axis == 2 || spaces.bricks.gap(slot) == 0) return;
            const Spaces::Place beside =
                spaces.find(spaces.bricks.brick(slot) + step + Point{0, 0, 1});
            if (beside.slot == no_brick) spaces.sets.join(spaces.gap(slot), beside.node);
            return;
        }
        const u64 component = index / 6 - no_brick;
        const u32 own = spaces.node_of(component);
        const u64 door = BrickBits(spaces.components[component]).side(axis, up);
        if (door == 0) return;
        const Spaces::Place place =
            spaces.find(spaces.bricks.brick(spaces.owners[component]) + step);
        if (place.slot == no_brick) {
            if (!spaces.is_walled || place.node != Spaces::outside)
                spaces.sets.join(own, place.node);
        } else if (up) {
            spaces.for_each_component_of(place.slot, [&](u32 node, const BrickBits& beyond) {
                if ((door & beyond.side(axis, false)) != 0) spaces.sets.join(own, node);
            });
        }
    }
};

/// Over bricks.
struct FillSpaces {
    Spaces spaces;
    u64* filled;  ///< The walls too. It may be the spaces' own `set`.
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        BrickBits own = reinterpret_cast<const BrickBits*>(spaces.set)[slot];
        spaces.for_each_component_of(slot, [&](u32 node, const BrickBits& component) {
            if (spaces.sets.root_of(node) == Spaces::outside) return;
            VX_UNROLL
            for (u32 x = 0; x < brick_words; ++x) own.words[x] |= component.words[x];
        });
        reinterpret_cast<BrickBits*>(filled)[slot] = own;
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
