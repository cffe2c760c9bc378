// Which voxels are inside: crossings are added up as steps, then summed up each column.
#pragma once

#include "bricks/contacts.hpp"
#include "geometry/crossing.hpp"

namespace voxelize {

template <class Add>
VX_HOST_DEVICE_RARE void far_winding_steps(Triangle triangle, Point brick, i32 axis, bool on_floor,
                                           Add add) {
    winding_steps<HugeWidths>(triangle, brick, axis, on_floor, add);
}

/// Runs `winding_steps` along `axis` for the bricks of one index of `work`, with the visitor that
/// `visit(slot, weight)` gives. Only lines along z take up what lies below the grid.
template <class Visit>
VX_HOST_DEVICE void for_each_step(const Contacts& work, u64 index, const Weights& weights, i32 axis,
                                  Visit visit) {
    const auto with_crossings = [&](const Triangle& triangle, const Range& bricks) {
        return bricks & bricks_with_lines(triangle.bounds(), axis, 0);
    };
    work.for_each(
        index, with_crossings, [&](u32 number, const Triangle& own, Point own_brick, u32 slot) {
            const i32 weight = weights.of(number, work.mesh.own_count());
            if (weight == 0) return;
            const auto add = visit(slot, weight);
            const bool on_floor = axis == 2 && own_brick.z == work.rules.tile.low.z;
            const Triangle triangle = own.turned(axis);
            const Point brick = with_last_axis(own_brick, axis);
            const u32 extent = own.extent();
            if (extent > MediumWidths::max_extent || work.rules.casts_shadow(own.bounds()))
                return far_winding_steps(triangle, brick, axis, on_floor, add);
            // With no box to grow, these widths hold four times their usual extent.
            if (holds_for_warp(extent <= 4 * brick_units))
                return winding_steps<SmallWidths>(triangle, brick, axis, on_floor, add);
            winding_steps<MediumWidths>(triangle, brick, axis, on_floor, add);
        });
}

/// Over contacts.
struct AddCrossings {
    Contacts work;
    Weights weights;
    bool by_parity;
    u32* steps;

    VX_HOST_DEVICE void operator()(u64 index) const {
        for_each_step(work, index, weights, 2, [&](u32 slot, i32 weight) {
            return [by_parity = by_parity, own = steps + scratch_index(slot, 0, 0), weight](
                       i32 column, i32 z, i32 step) {
                u32* at = own + scratch_index(0, column, z);
                by_parity ? atomic_xor(at, static_cast<u32>(weight))
                          : atomic_add(at, static_cast<u32>(weight * step));
            };
        });
    }
};

/// The winding numbers from `low` to `high`.
struct Outside {
    i32 low, high;

    [[nodiscard]] VX_HOST_DEVICE bool holds(u32 winding) const {
        return winding - static_cast<u32>(low) <= static_cast<u32>(high) - static_cast<u32>(low);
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
template <bool FindsOverlaps>
struct SumCrossings {
    BrickList bricks;
    bool by_parity;
    Outside outside;
    bool adds;  ///< To what `inside` and `runs` hold; otherwise they are overwritten.
    const u32* steps;
    u8* inside;
    u16* runs;
    u8* overlaps = nullptr;  ///< The voxels that are inside more than once.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 column = index % brick_columns;
        u32 total = 0;
        const auto is_inside = [&] {
            return by_parity ? (total & (total - 1)) != 0 : !outside.holds(total);
        };
        climb(bricks, index / brick_columns, [&](u64 slot) {
            u32 bits = 0;
            [[maybe_unused]] u32 not_once = 0;
            VX_UNROLL
            for (u32 z = 0; z < 8; ++z) {
                const u32 step = steps[scratch_index(slot, column, z)];
                total = by_parity ? total ^ step : total + step;
                if (is_inside()) bits |= 1U << z;
                if (!Outside{-1, 1}.holds(total)) not_once |= 1U << z;
            }
            const u64 own = slot * brick_columns + column;
            bits &= column_within(bricks.column_bottom(own), bricks.dims);
            inside[own] = static_cast<u8>(adds ? inside[own] | bits : bits);
            if constexpr (FindsOverlaps) overlaps[own] = static_cast<u8>(bits & not_once);
            if (column == 0 && (is_inside() || !adds))
                runs[slot] = is_inside() ? static_cast<u16>(bricks.gap(slot)) : 0;
        });
    }
};

}  // namespace voxelize
