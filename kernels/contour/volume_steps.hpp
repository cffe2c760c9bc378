// Making a `Volume` of a chunk, and of one of its labels.
#pragma once

#include "contour/volume.hpp"
#include "prepare/mesh_views.hpp"

namespace voxelize {

/// Over the words of a fraction: only voxels that are at least half full stay inside.
struct KeepHalfFull {
    Volume volume;
    u64* inside;

    VX_HOST_DEVICE void operator()(u64 word) const {
        const float* share = volume.values + volume.offsets[word];
        u64 bits = 0;
        for (u64 left = volume.active[word]; left != 0; left &= left - 1)
            bits |= *share++ < 0.5F ? u64{1} << lowest_bit(left) : 0;
        inside[word] = volume.solid.set[word] & ~bits;
    }
};

/// Over words, and one more.
struct CountWordBits {
    const u64* words;
    u64 count;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 word) const {
        counts[word] = word < count ? count_bits(words[word]) : 0;
    }
};

/// The labels of the voxels that are set in `held`.
struct HeldLabels {
    Accessor held;
    const u64* offsets;  ///< Where those of each word start.
    const u16* labels;
    const u16* run_labels;
};

/// Over the layers of bricks along x: the first slot in or after each.
struct FindLayers {
    Accessor solid;
    u64* starts;

    VX_HOST_DEVICE void operator()(u64 x) const {
        starts[x] =
            x == 0 ? 0
                   : upper_bound(solid.keys, solid.count, key_of({static_cast<i32>(x), 0, 0}) - 1);
    }
};

/// Over bricks.
struct BoundLabels {
    HeldLabels own;
    const u16* part_of_label;  ///< From 1, or 0 for none.
    RangeTally* extents;       ///< By that.

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const Point brick = own.held.brick(slot);
        if (own.held.runs != nullptr && own.held.runs[slot] != 0)
            note(own.run_labels[slot], {brick, brick + Point{0, 0, own.held.runs[slot]}});
        const u64 first = own.offsets[slot * brick_words];
        for (u64 at = first; at < own.offsets[(slot + 1) * brick_words]; ++at) {
            if (at == first || own.labels[at] != own.labels[at - 1])
                note(own.labels[at], {brick, brick});
        }
    }

private:
    VX_HOST_DEVICE void note(u16 label, const Range& bricks) const {
        RangeTally tally{};
        tally.add(bricks);
        tally.commit_to(extents + part_of_label[label]);
    }
};

/// Over the words of the bricks from `first` on: what of `inside` has the label.
struct SelectLabel {
    HeldLabels own;
    const u64* inside;
    u16 label;
    Range bricks;  ///< That have it.
    u64 first;
    u64* selected;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 word = first * brick_words + index;
        const u64 slot = word / brick_words;
        u64 bits = 0;
        if (bricks.contains(own.held.brick(slot))) {
            const u16* next = own.labels + own.offsets[word];
            for (u64 left = own.held.set[word]; left != 0; left &= left - 1)
                bits |= *next++ == label ? u64{1} << lowest_bit(left) : 0;
        }
        selected[index] = bits & inside[word];
        if (word % brick_words != 0) return;
        const bool has_run = own.held.runs != nullptr && own.run_labels[slot] == label;
        runs[slot - first] = has_run ? own.held.runs[slot] : 0;
    }
};

}  // namespace voxelize
