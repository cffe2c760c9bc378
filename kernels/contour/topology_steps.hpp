// Which cells the surface passes through, and the numbers of their vertices and quads.
#pragma once

#include "bricks/brick_map.hpp"
#include "contour/cell_cases.hpp"
#include "contour/volume.hpp"

namespace voxelize {

/// Over four for each of the volume's bricks: marks the bricks of cells that have a corner in it or
/// in its run, unless all their corners are in runs.
struct MarkCellBricks {
    Accessor solid;
    BrickMap map;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / 4;
        const Point bottom = solid.brick(slot) + corner_of(index % 4 * 2);
        const i32 top =
            least(bottom.z + (solid.runs != nullptr ? solid.runs[slot] : 0) + 1, map.tile.high.z);
        for (Point brick = upper(bottom, Point{0, 0, map.tile.low.z});
             brick.z <= top && map.tile.contains(brick); ++brick.z) {
            const i32 last = brick.z > bottom.z + 1 ? end_of_full_cells(brick) : -1;
            if (last < brick.z) map.mark(map.place_of(brick));
            brick.z = greatest(brick.z, last);
        }
    }

private:
    /// The highest brick from this one up whose cells lie wholly in runs, and in the grid.
    [[nodiscard]] VX_HOST_DEVICE i32 end_of_full_cells(Point brick) const {
        const Point whole = (solid.voxels.size() >> 3) - 1;
        if (brick.x > whole.x || brick.y > whole.y) return -1;
        i32 end = whole.z;
        for (u32 column = 0; column < 4; ++column) {
            i32 last = -1;
            if (solid.find(brick - corner_of(2 * column + 1), &last) != full_brick) return -1;
            end = least(end, last);
        }
        return end;
    }
};

/// Over the bricks around each brick of cells.
struct FindBricksAround {
    Accessor solid;
    const BrickKey* keys;
    BrickHandle* around;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto place = static_cast<i32>(index % bricks_around);
        around[index] = solid.find(brick_of(keys[index / bricks_around]) +
                                   Point{place / 9, place / 3 % 3, place % 3} - 1);
    }
};

/// One vertex. It makes the quads of its loop's edges that start at its cell's lowest corner.
struct alignas(8) CellLoop {
    u32 slot;
    u32 bit : 9;
    u32 kind : 9;  ///< Its place in `CellCases`.
    u32 loop : 2;
    u32 quads_before : 8;  ///< Those of the earlier cells in its word.
};

struct Cells {
    Volume volume;
    const BrickKey* keys;
    const BrickHandle* around;
    const CellCase* cases;

    [[nodiscard]] VX_HOST_DEVICE Surroundings surroundings(u64 slot) const {
        return {volume, around + slot * bricks_around, brick_of(keys[slot])};
    }

    /// Calls `visit(bit, kind)` for the word's cells that the surface passes through, and gives
    /// them.
    template <class Visit>
    VX_HOST_DEVICE u64 for_each_in_word(u64 word, Visit visit) const {
        const Surroundings near = surroundings(word / brick_words);
        const u32 x = word % brick_words;
        u64 corners[8];
        near.corner_words(x, corners);
        u64 mixed = 0;
        VX_UNROLL
        for (u32 corner = 1; corner < 8; ++corner) mixed |= corners[corner] ^ corners[0];
        for (u64 left = mixed; left != 0; left &= left - 1) {
            const auto bit = static_cast<u32>(lowest_bit(left));
            u32 inside = 0;
            VX_UNROLL
            for (u32 corner = 0; corner < 8; ++corner)
                inside |= static_cast<u32>(corners[corner] >> bit & 1) << corner;
            const u32 face = cases[inside].doubled_face;
            const bool is_joined =
                face != 0 &&
                is_doubled_beyond(near, voxel_in_brick(near.brick, 64 * x + bit), face);
            visit(64 * x + bit, inside + (is_joined ? 256 : 0));
        }
        return mixed;
    }

private:
    [[nodiscard]] VX_HOST_DEVICE bool is_doubled_beyond(const Surroundings& near, Point cell,
                                                        u32 face) const {
        const bool is_upper = face % 2 == 0;
        const Point lowest = cell - 1 + along(static_cast<i32>(face - 1) / 2) * (is_upper ? 1 : -1);
        u32 inside = 0;
        VX_NO_UNROLL
        for (u32 corner = 0; corner < 8; ++corner)
            inside |= near.is_inside(lowest + corner_of(corner)) ? 1U << corner : 0;
        return cases[inside].doubled_face == (is_upper ? face - 1 : face + 1);
    }
};

/// A bit for each axis along which the surface crosses the edge from a cell's lowest corner.
VX_HOST_DEVICE u32 crossed_axes(u32 kind) {
    const u32 differs = (kind & 1) != 0 ? ~kind : kind;
    return (differs >> 4 & 1) | (differs >> 1 & 2) | (differs << 1 & 4);
}

/// Over the words of the bricks of cells, and one more.
struct CountLoops {
    Cells cells;
    u64 words;
    u64* mixed;
    u32* loops;
    u32* quads;

    VX_HOST_DEVICE void operator()(u64 word) const {
        u32 own_loops = 0;
        u32 own_quads = 0;
        if (word < words) {
            mixed[word] = cells.for_each_in_word(word, [&](u32, u32 kind) {
                own_loops += cells.cases[kind].loop_count;
                own_quads += count_bits(crossed_axes(kind));
            });
        }
        loops[word] = own_loops;
        quads[word] = own_quads;
    }
};

/// Where each word's vertices and quads start.
struct CellNumbers {
    const u64* mixed;
    const u64* first_loops;
    const u64* first_quads;
};

/// Over the same words.
struct ListLoops {
    Cells cells;
    CellNumbers numbers;
    CellLoop* loops;

    VX_HOST_DEVICE void operator()(u64 word) const {
        if (numbers.mixed[word] == 0) return;
        u64 next = numbers.first_loops[word];
        u32 quads = 0;
        cells.for_each_in_word(word, [&](u32 bit, u32 kind) {
            for (u32 loop = 0; loop < cells.cases[kind].loop_count; ++loop)
                loops[next++] = {static_cast<u32>(word / brick_words), bit, kind, loop, quads};
            quads += count_bits(crossed_axes(kind));
        });
    }
};

struct MeshCounts {
    u64 vertices, quads;
};

/// Once: the counts before the first brick whose key is at least `start`, and in all.
struct ReadCounts {
    struct Counts {
        MeshCounts before, all;
    };

    CellNumbers numbers;
    const BrickKey* keys;
    u64 bricks;
    BrickKey start;
    Counts* total;

    VX_HOST_DEVICE void operator()(u64) const {
        const u64 before = start == 0 ? 0 : upper_bound(keys, bricks, start - 1) * brick_words;
        total->before = {numbers.first_loops[before], numbers.first_quads[before]};
        total->all = {numbers.first_loops[bricks * brick_words],
                      numbers.first_quads[bricks * brick_words]};
    }
};

}  // namespace voxelize
