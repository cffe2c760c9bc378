// Listing a tile's set voxels in a `Grid`'s order: those of its bricks, and then those of its full
// boxes, which are runs and full bricks with plain fields, joined along z.
#pragma once

#include "dense/steps.hpp"
#include "grid/chunk.hpp"

namespace voxelize {

/// Each brick is two pieces: itself, at twice its slot, and then its run.
struct BoxPieces {
    BrickList bricks;
    Packing packing;
    const u16* runs;    ///< Null unless they are set.
    const u16* labels;  ///< Null without the channel.
    const u16* run_labels;

    [[nodiscard]] VX_HOST_DEVICE Range voxels(u64 piece) const {
        const Point brick = bricks.brick(piece / 2);
        if (piece % 2 == 0) return run_above(brick - Point{0, 0, 1}, 1, bricks.dims);
        return run_above(brick, runs != nullptr ? runs[piece / 2] : 0, bricks.dims);
    }

    [[nodiscard]] VX_HOST_DEVICE u16 label(u64 piece) const {
        if (labels == nullptr) return 0;
        return piece % 2 == 0 ? labels[packing.offsets[piece / 2]] : run_labels[piece / 2];
    }
};

/// Over bricks: the rows that each gives as a brick, and that its pieces give to boxes.
struct CountRows {
    BoxPieces pieces;
    bool has_boxes;
    PlainField fields[field_count];
    u32* in_bricks;
    u32* in_boxes;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const u32 set = words_of(pieces.packing.set, slot).count();
        const bool is_box =
            has_boxes && set == pieces.voxels(2 * slot).volume() && is_plain(slot, set);
        in_bricks[slot] = is_box ? 0 : set;
        in_boxes[2 * slot] = is_box ? set : 0;
        in_boxes[2 * slot + 1] = static_cast<u32>(pieces.voxels(2 * slot + 1).volume());
    }

private:
    [[nodiscard]] VX_HOST_DEVICE bool is_plain(u64 slot, u32 set) const {
        for (u32 id = 0; id < field_count; ++id) {
            const PlainField& field = fields[id];
            if (field.stored == nullptr) continue;
            const u8* own = field.stored + u64{pieces.packing.offsets[slot]} * field.bytes;
            const u8* plain = static_cast<FieldId>(id) == FieldId::label ? own : field.element;
            for (u32 i = 0; i < set * field.bytes; ++i) {
                if (own[i] != plain[i % field.bytes]) return false;
            }
        }
        return true;
    }
};

/// The exclusive sums of `CountRows`'s counts, each with one more after its last.
struct RowStarts {
    const u64* of_bricks;
    const u64* of_boxes;
};

/// The box that a piece is part of.
struct BoxRows {
    u64 first;
    i32 bottom, height;  ///< In voxels.
};

/// Over pieces.
struct FindBoxes {
    BoxPieces pieces;
    RowStarts starts;
    BoxRows* boxes;

    VX_HOST_DEVICE void operator()(u64 piece) const {
        if (!is_in_box(piece)) return;
        for (u64 step = 1; step <= least<u64>(piece, 2); ++step) {
            if (joins(piece - step, piece)) return;
        }
        u64 last = piece;
        while (joins(last, last + 1) || joins(last, last + 2)) last += is_in_box(last + 1) ? 1 : 2;
        const i32 bottom = pieces.voxels(piece).low.z;
        const BoxRows box{starts.of_boxes[piece], bottom, pieces.voxels(last).high.z + 1 - bottom};
        for (u64 own = piece; own <= last; ++own) boxes[own] = box;
    }

private:
    [[nodiscard]] VX_HOST_DEVICE bool is_in_box(u64 piece) const {
        return piece < 2 * pieces.bricks.count &&
               starts.of_boxes[piece + 1] != starts.of_boxes[piece];
    }

    [[nodiscard]] VX_HOST_DEVICE bool joins(u64 below, u64 above) const {
        if (!is_in_box(below) || !is_in_box(above)) return false;
        const Range own = pieces.voxels(below);
        return pieces.voxels(above).low == Point{own.low.x, own.low.y, own.high.z + 1} &&
               pieces.label(below) == pieces.label(above);
    }
};

/// Writes rows of indices, after a number unless that is negative.
struct IndexRows {
    i32 number;
    i32* out;

    VX_HOST_DEVICE void put_in_run(u64 row, Point voxel, u64 /*slot*/) const {
        i32* own = out + row * (number < 0 ? 3 : 4);
        if (number >= 0) *own++ = number;
        *reinterpret_cast<Point*>(own) = voxel;
    }

    VX_HOST_DEVICE void put_set(u64 row, Point voxel, const Packing&, u64, u32) const {
        put_in_run(row, voxel, 0);
    }
};

template <class Word>
struct FieldRows {
    FieldView<Word> field;
    Word* out;

    VX_HOST_DEVICE void put_in_run(u64 row, Point, u64 slot) const {
        field.put(out, row, field.in_run_of(slot));
    }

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
                             ? row_in_box(2 * slot, voxel)
                             : first + rank_in_brick(packing.set + slot * brick_words, bit),
                         voxel, packing, slot, bit);
        }
        for (i32 run = runs != nullptr ? runs[slot] : 0; run > 0; --run) {
            voxel.z += 8;
            if (voxel.z < bricks.dims.z)
                rows.put_in_run(row_in_box(2 * slot + 1, voxel), voxel, slot);
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE u64 row_in_box(u64 piece, Point voxel) const {
        const BoxRows box = boxes[piece];
        const i32 column = voxel.x % 8 * least(8, bricks.dims.y - voxel.y / 8 * 8) + voxel.y % 8;
        return box.first + static_cast<u64>(column * box.height + voxel.z - box.bottom);
    }
};

}  // namespace voxelize
