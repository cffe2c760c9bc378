// Evaluating a rule at each voxel of some bricks, and packing what it gives.
#pragma once

#include <cfloat>

#include "contour/mesh_vertex.hpp"
#include "filters/voxel_reader.hpp"
#include "geometry/warp.hpp"
#include "grid/chunk.hpp"

namespace voxelize {

/// What a rule gives for one voxel.
struct Sample {
    float value;  ///< As `VoxelReader::value`.
    Point donor;  ///< The operands' voxel whose channels it gets.
    bool prefers_second = false;
    bool is_doubtful = false;  ///< Its distance may be too small.
};

struct Readers {
    VoxelReader first, second;
};

/// Negative, however small.
VX_HOST_DEVICE float signed_distance(float distance, bool is_inside) {
    return is_inside ? -greatest(distance, FLT_MIN) : distance;
}

/// The result before it is packed. Its donors are those of each voxel, and then of each run.
struct Draft {
    BrickList bricks;
    GridKind kind;
    float background;
    float* values;
    u8* set;
    u8* inside;    ///< Null but for a level set.
    u8* doubtful;  ///< May be null.
    u16* runs;
    u64* donors;  ///< Null if there is no channel.

    [[nodiscard]] VX_HOST_DEVICE bool is_set(float value) const {
        return background == 0 ? value > 0 : magnitude(value) < background;
    }

    VX_HOST_DEVICE static u64 donor_of(const Sample& sample) {
        constexpr i32 past_any_grid = 1 << 20;
        const Point far{past_any_grid, past_any_grid, past_any_grid};
        return packed_point(lower(upper(sample.donor, Point{0, 0, 0}), far)) |
               (sample.prefers_second ? u64{1} << 63 : 0);
    }
};

/// A step over a brick's 64 lines takes 8 voxels in each. On a GPU a line runs along x, so that a
/// warp's voxels are together in memory.
VX_HOST_DEVICE u32 bit_on_line(u64 line, u32 step) {
#ifdef __CUDA_ARCH__
    return 64 * step + line % brick_columns;
#else
    return 8 * (line % brick_columns) + step;
#endif
}

/// Stores the 8 bits of a line in its brick's mask, which may be null. All of a warp must call it.
VX_HOST_DEVICE void store_line(u8* mask, u64 line, u32 bits) {
    if (mask == nullptr) return;
#ifdef __CUDA_ARCH__
    u32 own = 0;
    VX_UNROLL
    for (u32 step = 0; step < 8; ++step) {
        const u32 all = __ballot_sync(whole_warp, (bits >> step & 1) != 0);
        own = line % 32 == step ? all : own;
    }
    if (line % 32 < 8)
        reinterpret_cast<u32*>(mask)[line / 64 * 16 + 2 * (line % 32) + line / 32 % 2] = own;
#else
    mask[line] = static_cast<u8>(bits);
#endif
}

/// Over the lines of bricks, and then over the gaps above them. `Rule` is a struct with
/// `Sample operator()(Readers&, Point voxel) const`.
template <class Rule>
struct Evaluate {
    static constexpr bool takes_whole_warps = true;

    Rule rule;
    GridView first, second;
    Draft draft;

    VX_HOST_DEVICE void operator()(u64 index) const {
        Readers readers{VoxelReader(first), VoxelReader(second)};
        const BrickList& bricks = draft.bricks;
        const bool is_gap = index >= bricks.count * brick_columns;
        const u64 slot = is_gap ? index - bricks.count * brick_columns : index / brick_columns;
        const Point brick = bricks.brick(slot) + Point{0, 0, is_gap ? 1 : 0};
        const u32 steps = !is_gap ? 8 : bricks.gap(slot) > 0 ? 1 : 0;
        u32 set = 0;
        u32 inside = 0;
        u32 doubtful = 0;
        VX_NO_UNROLL
        for (u32 step = 0; step < steps; ++step) {
            const u32 bit = is_gap ? 0 : bit_on_line(index, step);
            const Point voxel = voxel_in_brick(brick, bit);
            if (largest(voxel - bricks.dims) >= 0) break;
            const Sample sample = rule(readers, voxel);
            set |= draft.is_set(sample.value) ? 1U << step : 0;
            inside |= sample.value < 0 ? 1U << step : 0;
            doubtful |= sample.is_doubtful ? 1U << step : 0;
            const u64 place =
                is_gap ? bricks.count * brick_voxels + slot : slot * brick_voxels + bit;
            if (draft.values != nullptr && !is_gap && draft.is_set(sample.value))
                draft.values[place] = sample.value;
            if (draft.donors != nullptr) draft.donors[place] = Draft::donor_of(sample);
        }
        if (is_gap) {
            const bool is_full = (draft.background == 0 ? set : inside) != 0;
            draft.runs[slot] = static_cast<u16>(is_full ? bricks.gap(slot) : 0);
            return;
        }
        store_line(draft.set, index, set);
        store_line(draft.inside, index, inside);
        store_line(draft.doubtful, index, doubtful);
    }
};

/// Calls `visit(place in the draft, place in the field)` for the set voxels of a column.
template <class Visit>
VX_HOST_DEVICE void for_each_packed(const Packing& packing, u64 column, Visit visit) {
    auto bits = static_cast<u32>(packing.set[column / 8] >> 8 * (column % 8) & 0xFF);
    if (bits == 0) return;
    u64 next = packing.index(column / brick_columns, 8 * (column % brick_columns));
    for (; bits != 0; bits &= bits - 1) visit(8 * column + lowest_bit(bits), next++);
}

/// Over the lines of bricks.
struct PackDraft {
    Packing packing;
    const float* draft;
    float* values;

    VX_HOST_DEVICE void operator()(u64 line) const {
#ifdef __CUDA_ARCH__
        const u64 slot = line / brick_columns;
        u64 first = packing.offsets[slot];
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) {
            const u64 word = packing.set[slot * brick_words + x];
            const u64 up_to = word << (63 - line % 64);
            if (up_to >> 63 != 0)
                values[first + count_bits(up_to) - 1] =
                    draft[slot * brick_voxels + bit_on_line(line, x)];
            first += count_bits(word);
        }
#else
        for_each_packed(packing, line, [&](u64 from, u64 to) { values[to] = draft[from]; });
#endif
    }
};

/// Over the columns of bricks. A voxel gets the channel from the operand that it prefers, or else
/// from the other.
struct GatherChannel {
    GridView first, second;
    PlainField of_first, of_second;
    Packing packing;
    const u64* donors;
    u8* out;

    VX_HOST_DEVICE void operator()(u64 column) const {
        Readers readers{VoxelReader(first), VoxelReader(second)};
        for_each_packed(packing, column, [&](u64 from, u64 to) {
            const u8* element = of_first.element;
            for (u32 turn = 0; turn < 2; ++turn) {
                // The preferred one comes last.
                const bool is_second = (donors[from] >> 63 != 0) == (turn == 1);
                const u8* const stored = is_second ? of_second.stored : of_first.stored;
                if (stored == nullptr) continue;
                const u64 index = (is_second ? readers.second : readers.first)
                                      .index_of(unpacked_point(donors[from]));
                if (index != VoxelReader::inactive) element = stored + index * of_first.bytes;
            }
            for (u32 i = 0; i < of_first.bytes; ++i) out[to * of_first.bytes + i] = element[i];
        });
    }
};

/// Over the columns of bricks, and then over their runs unless `run_labels` is null.
struct GatherLabels {
    GridView first, second;
    const u16* renumbered;  ///< The second operand's labels, or null if it gives none.
    bool is_in_place;       ///< Whether a voxel that the first holds keeps its label.
    BrickList bricks;
    Packing packing;
    const u64* donors;
    u16* labels;
    u16* run_labels;

    VX_HOST_DEVICE void operator()(u64 index) const {
        Readers readers{VoxelReader(first), VoxelReader(second)};
        if (index >= bricks.count * brick_columns) {
            const u64 slot = index - bricks.count * brick_columns;
            const Point above = (bricks.brick(slot) + Point{0, 0, 1}) * 8;
            run_labels[slot] = bricks.gap(slot) > 0
                                   ? label_of(readers, above, bricks.count * brick_voxels + slot)
                                   : first.first_label;
            return;
        }
        for_each_packed(packing, index, [&](u64 from, u64 to) {
            labels[to] = label_of(
                readers, voxel_in_brick(bricks.brick(from / brick_voxels), from % brick_voxels),
                from);
        });
    }

private:
    [[nodiscard]] VX_HOST_DEVICE u16 label_of(Readers& readers, Point voxel, u64 place) const {
        const Point donor = unpacked_point(donors[place]);
        if (renumbered != nullptr && donors[place] >> 63 != 0) {
            const u16 label = readers.second.label(donor);
            return renumbered[label != 0 ? label : second.first_label];
        }
        u16 label = is_in_place ? readers.first.holder(voxel) : u16{0};
        if (label == 0) label = readers.first.label(donor);
        return label != 0 ? label : first.first_label;
    }
};

}  // namespace voxelize
