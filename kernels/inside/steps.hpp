// Which voxels are inside: crossings are added up as steps, then summed up each column.
#pragma once

#include "bricks/contacts.hpp"
#include "bricks/refine_steps.hpp"
#include "geometry/caps.hpp"
#include "geometry/crossing.hpp"

namespace voxelize {

/// Over contacts.
struct AddCrossings {
    Contacts work;
    Weights weights;
    bool by_parity;
    Point sample;
    u32* steps;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto with_crossings = [&](const Range& box, const Range& bricks) {
            // The lines through the box, and the samples next above it, tie or not.
            Range voxels{(box.low - sample + (voxel_units - 1)) >> 8, (box.high - sample) >> 8};
            ++voxels.high.z;
            return voxels.empty() ? Range{{1, 1, 1}, {0, 0, 0}}
                                  : Range{voxels.low >> 3, voxels.high >> 3} & bricks;
        };
        work.for_each(
            index, with_crossings,
            [&](u32 number, const Triangle& triangle, Point brick, u32 slot) {
                const i32 weight = weights.of(number, work.mesh.own_count());
                if (weight == 0) return;
                const auto add = [by_parity = by_parity, own = steps + scratch_index(slot, 0, 0),
                                  weight](i32 column, i32 z, i32 step) {
                    u32* at = own + scratch_index(0, column, z);
                    by_parity ? atomic_xor(at, static_cast<u32>(weight))
                              : atomic_add(at, static_cast<u32>(weight * step));
                };
                const bool on_floor = brick.z == work.rules.tile.low.z;
                const u32 extent = triangle.extent();
                if (extent > MediumWidths::max_extent ||
                    work.rules.casts_shadow(triangle.bounds())) {
                    return add_far(triangle, brick, sample, on_floor, add);
                }
                // With no box to grow, these widths hold four times their usual extent.
                if (holds_for_warp(extent <= 4 * brick_units)) {
                    return winding_steps<SmallWidths>(triangle, brick, sample, on_floor, add);
                }
                winding_steps<MediumWidths>(triangle, brick, sample, on_floor, add);
            });
    }

private:
    template <class Add>
    VX_HOST_DEVICE_RARE static void add_far(Triangle triangle, Point brick, Point sample,
                                            bool on_floor, Add add) {
        winding_steps<HugeWidths>(triangle, brick, sample, on_floor, add);
    }
};

/// Calls `visit(slot)` up a column of bricks, if `slot` is its lowest.
template <class Visit>
VX_HOST_DEVICE void climb(const BrickList& bricks, u64 slot, Visit visit) {
    const BrickKey lowest = bricks.keys[slot];
    if (slot > 0 && same_column(bricks.keys[slot - 1], lowest)) return;
    for (; slot < bricks.count && same_column(bricks.keys[slot], lowest); ++slot) visit(slot);
}

/// Over the columns of bricks, for a closed surface. Between marked bricks nothing changes.
struct SumCrossings {
    BrickList bricks;
    bool by_parity;
    bool adds;  ///< To what `inside` holds; otherwise that is overwritten.
    const u32* steps;
    u8* inside;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 column = index % brick_columns;
        u32 total = 0;
        const auto is_inside = [&] { return by_parity ? (total & (total - 1)) != 0 : total != 0; };
        climb(bricks, index / brick_columns, [&](u64 slot) {
            u32 bits = 0;
            VX_UNROLL
            for (u32 z = 0; z < 8; ++z) {
                const u32 step = steps[scratch_index(slot, column, z)];
                total = by_parity ? total ^ step : total + step;
                if (is_inside()) bits |= 1U << z;
            }
            const u64 own = slot * brick_columns + column;
            bits &= column_within(bricks.column_bottom(own), bricks.dims);
            inside[own] = static_cast<u8>(adds ? inside[own] | bits : bits);
            if (column == 0 && is_inside()) runs[slot] = static_cast<u16>(bricks.gap(slot));
        });
    }
};

/// Over the columns of bricks, for a mesh with caps: turns the steps into their running sums.
struct AccumulateCrossings {
    BrickList bricks;
    u32* steps;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 total = 0;
        climb(bricks, index / brick_columns, [&](u64 slot) {
            VX_UNROLL
            for (u32 z = 0; z < 8; ++z) {
                u32& step = steps[scratch_index(slot, index % brick_columns, z)];
                total += step;
                step = total;
            }
        });
    }
};

/// What the caps' winding number rounds to in each of a brick's eight octants, then above it.
inline constexpr u32 cap_regions = 9;

/// Over those regions of each brick.
struct RoundCaps {
    BrickList bricks;
    CapTree caps;
    i32* rounded;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / cap_regions;
        const auto region = static_cast<i32>(index % cap_regions);
        const Point corner = bricks.brick(slot) * brick_units;
        constexpr i32 quarter = brick_units / 4;
        if (region < 8) {
            const Point octant{region >> 2, region >> 1 & 1, region & 1};
            rounded[index] = caps.rounded_within(corner + (octant * 2 + 1) * quarter, quarter);
        } else {
            rounded[index] =
                bricks.gap(slot) > 0 ? caps.rounded_at(corner + Point{2, 2, 6} * quarter) : 0;
        }
    }
};

/// Over voxels: inside where the closed surface's winding number is not the caps'.
struct SubtractCaps {
    BrickList bricks;
    CapTree caps;
    Point sample;
    const u32* windings;
    const i32* rounded;
    u64* inside;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        // Neighbouring threads take one octant, so they search the tree together or not at all.
        const u64 slot = index / brick_voxels;
        const auto octant = static_cast<u32>(index >> 6 & 7);
        const auto within = static_cast<u32>(index & 63);
        const u32 bit = ((octant & 4) | within >> 4) << 6 |
                        ((octant & 2) << 1 | (within >> 2 & 3)) << 3 | (octant & 1) << 2 |
                        (within & 3);
        const auto winding = static_cast<i32>(windings[scratch_index(slot, bit / 8, bit % 8)]);
        const i32* own = rounded + slot * cap_regions;
        if (bit == 7 && winding != own[8]) runs[slot] = static_cast<u16>(bricks.gap(slot));

        const Point voxel = voxel_in_brick(bricks.brick(slot), bit);
        if (!(lower(voxel, bricks.dims - 1) == voxel)) return;
        const i32 of_caps = own[octant] != CapTree::unsettled
                                ? own[octant]
                                : caps.rounded_at(voxel * voxel_units + sample);
        if (winding != of_caps)
            atomic_or(&inside[index / brick_voxels * brick_words + bit / 64], u64{1} << bit % 64);
    }
};

/// Where an open mesh's winding number may pass through a half.
struct NearHalfWinding {
    CapTree caps;

    VX_HOST_DEVICE bool operator()(Point centre, i32 half_side) const {
        return caps.rounded_within(centre, half_side) == CapTree::unsettled;
    }
};

/// Over the tile's columns of bricks. A full run starts from a brick, so a column that is inside
/// from the very bottom needs one there.
struct MarkInsideFloor {
    CapTree caps;
    BrickMap map;

    VX_HOST_DEVICE void operator()(u64 column) const {
        const u32 place = static_cast<u32>(column) * static_cast<u32>(map.tile.size().z);
        if (caps.rounded_at(map.brick_at(place) * brick_units + brick_units / 2) != 0)
            map.mark(place);
    }
};

}  // namespace voxelize
