// Finding the buried parts of faces to a quarter of a voxel, and cutting out the rest.
#pragma once

#include "boundary/suspect_steps.hpp"

namespace voxelize {

/// A column of a patch has this many squares a side, each with one bit.
inline constexpr i32 squares_per_side = 4;
inline constexpr i32 square_units = voxel_units / squares_per_side;

/// Over the doubtful columns.
struct FindBuriedSquares {
    MeshPatches patches;
    Burial burial;
    const Suspect* suspects;
    const SuspectColumn* listed;
    u32* findings;
    u16* squares;  ///< For each column of each suspect. Bit 4x + y.

    VX_HOST_DEVICE void operator()(u64 place) const {
        const SuspectColumn own = listed[place];
        const u64 index = u64{own.suspect} * brick_columns + own.column;
        const u32 owner = suspects[own.suspect].owner;
        const Patch patch = patches.patch(suspects[own.suspect].patch, owner);
        const Point column = Vector<u32>{own.column / 8, own.column % 8, 0}.as<i32>();
        const Real3 corner = (column * voxel_units).as<double>();
        const Polygon part = patch.outline().within(corner.x, corner.y, voxel_units, voxel_units);
        if (part.size() == 0) return;

        // Points near its corners tell whether the column needs a closer look.
        Samples samples;
        const Real3 middle = part.inner_point();
        for (u32 i = 0; i < part.size(); ++i) samples.put(i, part[i] + (middle - part[i]) * 0.125);
        u32 buried = 0;
        VX_NO_UNROLL
        for (const bool is_closer : {false, true}) {
            buried = burial.buried(patch, samples);
            if (is_closer || buried == 0 || buried == samples.present) break;
            sample_squares(part, corner, samples);
        }
        squares[index] = buried == samples.present ? 0xFFFF : static_cast<u16>(buried);
        const bool has_area = !(patch.triangle.normal() == Vector<i64>{0, 0, 0});
        Findings::add(&findings[owner],
                      (buried != samples.present ? Findings::exposed : 0) |
                          (buried != 0 ? Findings::buried | (has_area ? Findings::proven : 0) : 0));
    }

private:
    VX_HOST_DEVICE static void sample_squares(const Polygon& part, Real3 corner, Samples& samples) {
        samples.present = 0;
        VX_NO_UNROLL
        for (i32 i = 0; i < squares_per_side * squares_per_side; ++i) {
            const Point at = Point{i / squares_per_side, i % squares_per_side, 0} * square_units;
            const Polygon square =
                part.within(corner.x + at.x, corner.y + at.y, square_units, square_units);
            if (square.size() != 0) samples.put(static_cast<u32>(i), square.inner_point());
        }
    }
};

/// The exposed parts of the triangles that are partly buried.
struct Pieces {
    MeshPatches patches;
    const u32* findings;
    const u32* places;
    const u16* squares;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 number, Visit visit) const {
        constexpr i32 side = 8 * squares_per_side;
        const u32 owner = patches.owner(number);
        if (!Findings::is_cut(findings[owner])) return;
        const Patch patch = patches.patch(number, owner);
        if (patch.cells.empty()) return;
        u32 rows[side];
        for (i32 x = 0; x < side; ++x) rows[x] = ~buried_in_row(places[number], x);
        for (i32 x = 0; x < side; ++x) {
            while (rows[x] != 0) {
                // The first run of the row, and the rows after it that have all of that.
                const i32 y = lowest_bit(rows[x]);
                const u32 run = rows[x] & ~(rows[x] + (1U << y));
                i32 end = x;
                for (; end < side && (rows[end] & run) == run; ++end) rows[end] &= ~run;
                const Polygon piece = patch.outline().within(x * square_units, y * square_units,
                                                             (end - x) * square_units,
                                                             count_bits(run) * square_units);
                for (u32 i = 2; i < piece.size(); ++i) {
                    visit(Triangle{patch.snapped(piece[0]), patch.snapped(piece[i - 1]),
                                   patch.snapped(piece[i])});
                }
            }
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE u32 buried_in_row(u32 place, i32 x) const {
        if (place == no_suspect) return 0;
        const u16* columns = squares + u64{place} * brick_columns + u64{8} * (x / squares_per_side);
        u32 row = 0;
        for (i32 y = 0; y < 8; ++y)
            row |= (columns[y] >> squares_per_side * (x % squares_per_side) & 15U) << 4 * y;
        return row;
    }
};

/// Over patches, and one more.
struct CountPieces {
    Pieces pieces;
    u64 patch_count;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 number) const {
        u32 count = 0;
        if (number < patch_count) pieces.for_each(number, [&](const Triangle&) { ++count; });
        counts[number] = count;
    }
};

/// Over patches.
struct ListPieces {
    Pieces pieces;
    const u64* firsts;
    Triangle* listed;

    VX_HOST_DEVICE void operator()(u64 number) const {
        u64 next = firsts[number];
        if (next == firsts[number + 1]) return;
        pieces.for_each(number, [&](const Triangle& piece) { listed[next++] = piece; });
    }
};

/// Over triangles: notes which stay whole.
struct KeepWholeTriangles {
    struct Tally {
        u32 kept, proven;
        VX_HOST_DEVICE void merge(const Tally& other) {
            kept += other.kept;
            proven += other.proven;
        }
    };

    const u32* findings;
    std::int8_t* kept;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 triangle, Tally& tally) const {
        const bool is_whole = Findings::is_whole(findings[triangle]);
        kept[triangle] = is_whole ? 1 : 0;
        tally.merge({is_whole ? 1U : 0U, (findings[triangle] & Findings::proven) != 0 ? 1U : 0U});
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const {
        atomic_add(&total->kept, tally.kept);
        atomic_add(&total->proven, tally.proven);
    }
};

/// Over the mesh's own triangles and the added ones, which all count.
struct WeighTriangles {
    const std::int8_t* kept;
    u32 own_count;
    std::int8_t* weights;

    VX_HOST_DEVICE void operator()(u64 triangle) const {
        weights[triangle] = triangle < own_count ? kept[triangle] : std::int8_t{1};
    }
};

}  // namespace voxelize
