// Evaluating a rule at each voxel of some bricks, and packing what it gives.
#pragma once

#include <cfloat>

#include "contour/mesh_vertex.hpp"
#include "filters/voxel_reader.hpp"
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
    CachedAccessor own;  ///< For the bricks of the rule's `nearest`, if it has that.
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

template <class Rule>
concept HasNearestSeeds = requires(const Rule& rule) {
    rule.nearest;
};

/// Over the columns of bricks, and then over the gaps above them. `Rule` is a struct with
/// `Sample operator()(Readers&, Point voxel) const`.
template <class Rule>
struct Evaluate {
    Rule rule;
    GridView first, second;
    Draft draft;

    VX_HOST_DEVICE void operator()(u64 index) const {
        Readers readers{VoxelReader(first), VoxelReader(second), CachedAccessor(own_bricks())};
        const BrickList& bricks = draft.bricks;
        const bool is_gap = index >= bricks.count * brick_columns;
        const u64 slot = is_gap ? index - bricks.count * brick_columns : index / brick_columns;
        const Point bottom =
            is_gap ? (bricks.brick(slot) + Point{0, 0, 1}) * 8 : bricks.column_bottom(index);
        const u32 wanted =
            is_gap ? (bricks.gap(slot) > 0 ? 1 : 0) : column_within(bottom, bricks.dims);
        u32 set = 0;
        u32 inside = 0;
        u32 doubtful = 0;
        VX_NO_UNROLL
        for (u32 z = 0; wanted >> z != 0; ++z) {
            const Sample sample = rule(readers, bottom + Point{0, 0, static_cast<i32>(z)});
            set |= draft.is_set(sample.value) ? 1U << z : 0;
            inside |= sample.value < 0 ? 1U << z : 0;
            doubtful |= sample.is_doubtful ? 1U << z : 0;
            const u64 place = is_gap ? bricks.count * brick_voxels + slot : 8 * index + z;
            if (draft.values != nullptr && !is_gap) draft.values[place] = sample.value;
            if (draft.donors != nullptr) draft.donors[place] = Draft::donor_of(sample);
        }
        if (is_gap) {
            const bool is_full = (draft.background == 0 ? set : inside) != 0;
            draft.runs[slot] = static_cast<u16>(is_full ? bricks.gap(slot) : 0);
            return;
        }
        draft.set[index] = static_cast<u8>(set);
        if (draft.inside != nullptr) draft.inside[index] = static_cast<u8>(inside);
        if (draft.doubtful != nullptr) draft.doubtful[index] = static_cast<u8>(doubtful);
    }

private:
    [[nodiscard]] VX_HOST_DEVICE const Accessor& own_bricks() const {
        if constexpr (HasNearestSeeds<Rule>) {
            return rule.nearest.bricks;
        } else {
            return first.held.held;
        }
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

/// Over the columns of bricks.
struct PackDraft {
    Packing packing;
    const float* draft;
    float* values;

    VX_HOST_DEVICE void operator()(u64 column) const {
        for_each_packed(packing, column, [&](u64 from, u64 to) { values[to] = draft[from]; });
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
        Readers readers{VoxelReader(first), VoxelReader(second), CachedAccessor(first.held.held)};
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
        Readers readers{VoxelReader(first), VoxelReader(second), CachedAccessor(first.held.held)};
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
