// Cutting out the exposed parts of the triangles that are partly buried.
#pragma once

#include "boundary/burial_steps.hpp"

namespace voxelize {

/// Squares of a patch, none of which is buried.
struct Rectangle {
    u32 patch, owner;
    u8 x, y, width, height;
};

/// The rectangles of each patch.
struct ExposedSquares {
    using Item = Rectangle;

    const u32* findings;
    const PatchPlace* places;
    const u32* squares;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 number, Visit visit) const {
        constexpr i32 side = 8 * squares_per_side;
        const u32 owner = places[number].owner;
        if (!Findings::is_cut(findings[owner])) return;
        const auto give = [&](i32 x, i32 y, i32 width, u32 height) {
            visit(Rectangle{static_cast<u32>(number), owner, static_cast<u8>(x), static_cast<u8>(y),
                            static_cast<u8>(width), static_cast<u8>(height)});
        };
        if (places[number].suspect == no_suspect) return give(0, 0, side, side);
        u32 rows[side];
        read_rows(places[number].suspect, rows);
        for (i32 x = 0; x < side; ++x) {
            while (rows[x] != 0) {
                // The first run of the row, and the rows after it that have all of that.
                const i32 y = lowest_bit(rows[x]);
                const u32 run = rows[x] & ~(rows[x] + (1U << y));
                i32 end = x;
                for (; end < side && (rows[end] & run) == run; ++end) rows[end] &= ~run;
                give(x, y, end - x, count_bits(run));
            }
        }
    }

private:
    /// A bit for each square that is not buried.
    VX_HOST_DEVICE void read_rows(u32 place, u32* rows) const {
        VX_UNROLL
        for (u32 x = 0; x < 8; ++x) {
            const u32* const pairs = squares + (u64{place} * brick_columns + u64{8} * x) / 2;
            const u32 own[] = {pairs[0], pairs[1], pairs[2], pairs[3]};
            VX_UNROLL
            for (u32 row = 0; row < squares_per_side; ++row) {
                u32 buried = 0;
                VX_UNROLL
                for (u32 pair = 0; pair < 4; ++pair) {
                    const u32 both = own[pair] >> 4 * row & 0x000F'000F;
                    buried |= ((both | both >> 12) & 0xFF) << 8 * pair;
                }
                rows[squares_per_side * x + row] = ~buried;
            }
        }
    }
};

/// What the rectangles hold of their triangles.
struct Pieces {
    using Item = Triangle;

    MeshPatches patches;
    const Rectangle* rectangles;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        const Rectangle own = rectangles[index];
        const Patch patch = patches.patch(own.patch, own.owner);
        if (patch.cells.empty()) return;
        const Polygon part =
            patch.outline().within(own.x * square_units, own.y * square_units,
                                   own.width * square_units, own.height * square_units);
        for (u32 i = 2; i < part.size(); ++i) {
            // Rounding leaves a speck where an edge passes through a corner of the rectangle.
            if (magnitude(cross(part[i - 1] - part[0], part[i] - part[0]).z) < 0x1p-10) continue;
            visit(Triangle{patch.snapped(part[0]), patch.snapped(part[i - 1]),
                           patch.snapped(part[i])});
        }
    }
};

}  // namespace voxelize
