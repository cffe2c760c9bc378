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

    MeshPatches patches;
    const u32* findings;
    const u32* places;
    const u32* squares;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 number, Visit visit) const {
        constexpr i32 side = 8 * squares_per_side;
        const u32 owner = patches.owner(number);
        if (!Findings::is_cut(findings[owner])) return;
        const auto give = [&](i32 x, i32 y, i32 width, u32 height) {
            visit(Rectangle{static_cast<u32>(number), owner, static_cast<u8>(x), static_cast<u8>(y),
                            static_cast<u8>(width), static_cast<u8>(height)});
        };
        if (places[number] == no_suspect) return give(0, 0, side, side);
        u32 rows[side];
        for (i32 x = 0; x < side; ++x) rows[x] = ~buried_in_row(places[number], x);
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
    [[nodiscard]] VX_HOST_DEVICE u32 buried_in_row(u32 place, i32 x) const {
        const u32* pairs =
            squares + (u64{place} * brick_columns + u64{8} * (x / squares_per_side)) / 2;
        u32 row = 0;
        for (i32 y = 0; y < 8; ++y)
            row |=
                (pairs[y / 2] >> (16 * (y % 2) + squares_per_side * (x % squares_per_side)) & 15U)
                << 4 * y;
        return row;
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
        for (u32 i = 2; i < part.size(); ++i)
            visit(Triangle{patch.snapped(part[0]), patch.snapped(part[i - 1]),
                           patch.snapped(part[i])});
    }
};

}  // namespace voxelize
