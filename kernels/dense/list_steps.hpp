// Listing a tile's set voxels in a `Grid`'s order: those of its bricks, and then those of its full
// boxes, which are runs and full bricks with plain fields, joined along z.
#pragma once

#include "dense/steps.hpp"
#include "grid/fields.hpp"

namespace voxelize {

/// A field as bytes, and what a full box has in it.
struct PlainField {
    const u8* stored;  ///< Null if the grid has no such field.
    u32 bytes;
    u8 element[sizeof(Element)];
};

/// Over bricks: the rows that each gives as a brick, and with its run as part of a box.
struct CountRows {
    BrickList bricks;
    Packing packing;
    bool has_boxes;
    const u16* runs;
    PlainField fields[field_count];
    u32* in_bricks;
    u32* in_boxes;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        in_bricks[slot] = words_of(packing.set, slot).count();
        in_boxes[slot] = 0;
        if (!has_boxes) return;
        const Point brick = bricks.brick(slot);
        if (runs != nullptr)
            in_boxes[slot] = static_cast<u32>(run_above(brick, runs[slot], bricks.dims).volume());
        const u32 set = in_bricks[slot];
        if (set != run_above(brick - Point{0, 0, 1}, 1, bricks.dims).volume()) return;
        for (const PlainField& field : fields) {
            if (field.stored == nullptr) continue;
            const u8* own = field.stored + u64{packing.offsets[slot]} * field.bytes;
            for (u32 i = 0; i < set * field.bytes; ++i) {
                if (own[i] != field.element[i % field.bytes]) return;
            }
        }
        in_boxes[slot] += set;
        in_bricks[slot] = 0;
    }
};

/// The exclusive sums of `CountRows`'s counts, each with one more after its last.
struct RowStarts {
    const u64* of_bricks;
    const u64* of_boxes;
};

/// The box that a brick or its run is part of.
struct BoxRows {
    u64 first;
    i32 bottom, height;  ///< In voxels.
};

/// Over bricks.
struct FindBoxes {
    BrickList bricks;
    const u16* runs;
    RowStarts starts;
    BoxRows* boxes;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        if (starts.of_boxes[slot + 1] == starts.of_boxes[slot] || joins_below(slot)) return;
        u64 last = slot;
        while (last + 1 < bricks.count && joins_below(last + 1)) ++last;
        const i32 bottom = 8 * (bricks.brick(slot).z + (is_plain(slot) ? 0 : 1));
        const BoxRows box{starts.of_boxes[slot], bottom,
                          least(8 * top_of(last), bricks.dims.z) - bottom};
        for (u64 own = slot; own <= last; ++own) boxes[own] = box;
    }

private:
    [[nodiscard]] VX_HOST_DEVICE i32 top_of(u64 slot) const {
        return bricks.brick(slot).z + 1 + (runs != nullptr ? runs[slot] : 0);
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_plain(u64 slot) const {
        const Point brick = bricks.brick(slot);
        return starts.of_boxes[slot + 1] - starts.of_boxes[slot] >
               run_above(brick, top_of(slot) - brick.z - 1, bricks.dims).volume();
    }

    [[nodiscard]] VX_HOST_DEVICE bool joins_below(u64 slot) const {
        return slot > 0 && is_plain(slot) && starts.of_boxes[slot] != starts.of_boxes[slot - 1] &&
               same_column(bricks.keys[slot - 1], bricks.keys[slot]) &&
               top_of(slot - 1) == bricks.brick(slot).z;
    }
};

/// Writes rows of indices, after a number unless that is negative.
struct IndexRows {
    i32 number;
    i32* out;

    VX_HOST_DEVICE void put_in_run(u64 row, Point voxel) const {
        i32* own = out + row * (number < 0 ? 3 : 4);
        if (number >= 0) *own++ = number;
        *reinterpret_cast<Point*>(own) = voxel;
    }

    VX_HOST_DEVICE void put_set(u64 row, Point voxel, const Packing&, u64, u32) const {
        put_in_run(row, voxel);
    }
};

template <class Word>
struct FieldRows {
    FieldView<Word> field;
    Word* out;

    VX_HOST_DEVICE void put_in_run(u64 row, Point) const { field.put(out, row, field.in_runs); }

    VX_HOST_DEVICE void put_set(u64 row, Point, const Packing& packing, u64 slot, u32 bit) const {
        field.put_set(out, row, packing, slot, bit);
    }
};

/// Over voxels: each lists itself, and the voxel at its place in each brick of the run above.
template <class Rows>
struct ListVoxels {
    BrickList bricks;
    Packing packing;
    const u16* runs;
    RowStarts starts;
    const BoxRows* boxes;
    Rows rows;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_voxels;
        const auto bit = static_cast<u32>(index % brick_voxels);
        Point voxel = voxel_in_brick(bricks.brick(slot), bit);
        if (voxel.x >= bricks.dims.x || voxel.y >= bricks.dims.y) return;
        if (packing.has(slot, bit)) {
            const u64 first = starts.of_bricks[slot];
            rows.put_set(starts.of_bricks[slot + 1] == first
                             ? row_in_box(slot, voxel)
                             : first + rank_in_brick(packing.set + slot * brick_words, bit),
                         voxel, packing, slot, bit);
        }
        for (i32 run = runs != nullptr ? runs[slot] : 0; run > 0; --run) {
            voxel.z += 8;
            if (voxel.z < bricks.dims.z) rows.put_in_run(row_in_box(slot, voxel), voxel);
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE u64 row_in_box(u64 slot, Point voxel) const {
        const BoxRows box = boxes[slot];
        const i32 column = voxel.x % 8 * least(8, bricks.dims.y - voxel.y / 8 * 8) + voxel.y % 8;
        return box.first + static_cast<u64>(column * box.height + voxel.z - box.bottom);
    }
};

}  // namespace voxelize
