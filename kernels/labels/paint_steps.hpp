// Painting the solids of parts on a chunk, and giving what they leave to the nearest part.
#pragma once

#include "geometry/nearest_point.hpp"
#include "grid/accessor.hpp"

namespace voxelize {

/// A brick of one part's solid, where it lies in the result. That may be outside the grid.
struct PartBrick {
    BrickWords set;
    Point brick;
    u16 run, label;
};

/// A part's place in a grid that several share.
struct PartCell {
    Point shift;  ///< To the result's bricks.
    u32 label;    ///< 0 if it has no part.
};

/// For the bricks of a solid of parts that lie side by side, in cells of `pitch` bricks.
struct PlacedBricks {
    using Item = PartBrick;

    Accessor solid;
    Point pitch, counts;
    const PartCell* cells;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 slot, Visit visit) const {
        const Point brick = solid.brick(slot);
        const PartCell cell = cells[(brick.x / pitch.x * counts.y + brick.y / pitch.y) * counts.z +
                                    brick.z / pitch.z];
        const BrickWords set = words_of(solid.set, slot);
        if (cell.label != 0 && set.count() + solid.runs[slot] != 0)
            visit({set, brick + cell.shift, solid.runs[slot], static_cast<u16>(cell.label)});
    }
};

/// Over the parts' bricks.
struct MeasureParts {
    const PartBrick* parts;
    Point dims;
    u64* voxels;  ///< By label.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const PartBrick& part = parts[index];
        u64 count = run_above(part.brick, part.run, dims).volume();
        for (u32 x = 0; x < brick_words && (part.brick.x | part.brick.y | part.brick.z) >= 0; ++x)
            count += count_bits(part.set.words[x] & word_within(part.brick * 8, x, dims));
        atomic_add(&voxels[part.label], count);
    }
};

/// For the parts' bricks: those in a run of `solid` at which its label may change.
struct CutsOfRuns {
    using Item = BrickKey;

    const PartBrick* parts;
    Accessor solid;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        const Point brick = parts[index].brick;
        const Point above = brick + Point{0, 0, parts[index].run + 1};
        if (solid.find(brick) == full_brick) visit(key_of(brick));
        if (parts[index].run != 0 && solid.find(above) == full_brick) visit(key_of(above));
    }
};

/// Over the words of the parts' bricks. A bid is a part's rank, and below that its label.
struct BidForVoxels {
    const PartBrick* parts;
    const u32* bids;  ///< By label.
    BrickList bricks;
    Packing packing;
    u32* of_voxels;
    u32* of_runs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const PartBrick& part = parts[index / brick_words];
        const auto x = static_cast<u32>(index % brick_words);
        const Range own = Range{part.brick, part.brick + Point{0, 0, part.run}} & bricks.tile;
        if (own.empty()) return;
        const u32 bid = bids[part.label];
        u64 slot = upper_bound(bricks.keys, bricks.count, key_of(own.low));
        if (slot > 0 && bricks.keys[slot - 1] == key_of(own.low)) --slot;
        for (; slot < bricks.count && bricks.keys[slot] <= key_of(own.high); ++slot) {
            const i32 z = bricks.brick(slot).z;
            if (x == 0 && z < own.high.z) atomic_max(&of_runs[slot], bid);
            const u64 held = z == part.brick.z ? part.set.words[x] : ~u64{0};
            u32* next = of_voxels + packing.index(slot, 64 * x);
            for (u64 left = packing.set[slot * brick_words + x]; (left & held) != 0;
                 left &= left - 1, ++next) {
                if ((held >> lowest_bit(left) & 1) != 0) atomic_max(next, bid);
            }
        }
    }
};

/// Over voxels or runs.
struct TakeBids {
    const u32* bids;
    u16* labels;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (bids[index] != 0) labels[index] = static_cast<u16>(bids[index]);
    }
};

/// A chunk whose labels are still 0 in places.
struct LabelledChunk {
    Accessor solid;
    const u32* offsets;
    u16* labels;
    u16* run_labels;
};

/// For a chunk's bricks: the unlabelled bricks of its runs, or else its own that have such a voxel.
struct UnlabelledBricks {
    using Item = BrickKey;

    LabelledChunk chunk;
    bool in_runs;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 slot, Visit visit) const {
        const BrickKey key = chunk.solid.keys[slot];
        if (in_runs) {
            for (u32 z = 1; chunk.run_labels[slot] == 0 && z <= chunk.solid.runs[slot]; ++z)
                visit(key + z);
            return;
        }
        for (u32 index = chunk.offsets[slot]; index < chunk.offsets[slot + 1]; ++index) {
            if (chunk.labels[index] == 0) return visit(key);
        }
    }
};

/// Over the words of some of those bricks.
struct MaskUnlabelled {
    LabelledChunk chunk;
    BrickList bricks;
    u64* wanted;

    VX_HOST_DEVICE void operator()(u64 word) const {
        const Point brick = bricks.brick(word / brick_words);
        const auto x = static_cast<u32>(word % brick_words);
        const BrickHandle slot = chunk.solid.find(brick);
        u64 bits = chunk.solid.words(slot)(x) & word_within(brick * 8, x, bricks.dims);
        if (is_listed(slot)) {
            const u16* label =
                chunk.labels + Packing{chunk.solid.set, chunk.offsets}.index(slot, 64 * x);
            for (u64 left = bits; left != 0; left &= left - 1) {
                if (*label++ != 0) bits ^= u64{1} << lowest_bit(left);
            }
        }
        wanted[word] = bits;
    }
};

/// Over the same bricks. A listed one takes its labels. One in a run notes the label that all its
/// voxels would have, or 0.
struct TakeNearestParts {
    LabelledChunk chunk;
    BrickList bricks;
    const u32* offsets;
    const u64* claims;
    const u32* triangle_parts;
    u16* uniform;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto label_at = [&](u32 claim) {
            return static_cast<u16>(triangle_parts[claimant(claims[claim])] + 1);
        };
        const BrickHandle slot = chunk.solid.find(bricks.brick(index));
        u32 next = offsets[index];
        if (is_listed(slot)) {
            for (u32 at = chunk.offsets[slot]; at < chunk.offsets[slot + 1]; ++at) {
                if (chunk.labels[at] == 0) chunk.labels[at] = label_at(next++);
            }
            return;
        }
        u16 label = label_at(next);
        for (; next < offsets[index + 1]; ++next) label = label_at(next) == label ? label : 0;
        uniform[index] = label;
    }
};

/// For the unlabelled bricks of runs: all but those that are like the one below them.
struct ChangesOfLabel {
    using Item = BrickKey;

    const BrickKey* keys;
    const u16* uniform;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        const bool goes_on = index > 0 && keys[index - 1] + 1 == keys[index] &&
                             uniform[index] != 0 && uniform[index] == uniform[index - 1];
        if (!goes_on) visit(keys[index]);
    }
};

/// Over bricks, once those changes are listed and labelled.
struct ExtendLabels {
    LabelledChunk chunk;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        if (chunk.solid.runs[slot] != 0 && chunk.run_labels[slot] == 0)
            chunk.run_labels[slot] = chunk.labels[chunk.offsets[slot]];
    }
};

}  // namespace voxelize
