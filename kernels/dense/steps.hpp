// Copying a tile's result into the caller's dense array.
#pragma once

#include "bricks/packing_steps.hpp"

namespace voxelize {

/// One field of a chunk, whose elements are `components` numbers of the size of `Word`.
template <class Word>
struct FieldView {
    const Word* stored;  ///< Null if every set voxel has `unstored`.
    u32 components;
    Word unstored;
    Word in_runs;           ///< Also where a distance is inside, past the band.
    const u16* run_labels;  ///< Takes its place, unless it is null.

    [[nodiscard]] VX_HOST_DEVICE Word in_run_of(u64 slot) const {
        return run_labels != nullptr ? static_cast<Word>(run_labels[slot]) : in_runs;
    }

    VX_HOST_DEVICE void put(Word* out, u64 place, Word word) const {
        for (u32 i = 0; i < components; ++i) out[place * components + i] = word;
    }

    VX_HOST_DEVICE void put_set(Word* out, u64 place, const Packing& packing, u64 slot,
                                u32 bit) const {
        if (stored == nullptr) return put(out, place, unstored);
        const Word* own = stored + u64{packing.index(slot, bit)} * components;
        for (u32 i = 0; i < components; ++i) out[place * components + i] = own[i];
    }
};

/// Over elements.
template <class T>
struct Fill {
    T* out;
    T value;

    VX_HOST_DEVICE void operator()(u64 index) const { out[index] = value; }
};

/// Over voxels: each writes itself, and the voxel at its place in each brick of the run above.
template <class Word>
struct CopyDense {
    BrickList bricks;
    Packing packing;
    FieldView<Word> field;
    const u64* inside;  ///< Null unless unset voxels inside hold what runs do.
    const u16* runs;
    Vector<u64> strides;
    Word* out;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_voxels;
        const auto bit = static_cast<u32>(index % brick_voxels);
        Point voxel = voxel_in_brick(bricks.brick(slot), bit);
        if (voxel.x >= bricks.dims.x || voxel.y >= bricks.dims.y) return;
        if (packing.has(slot, bit)) {
            field.put_set(out, dot(voxel.as<u64>(), strides), packing, slot, bit);
        } else if (inside != nullptr && is_set(inside + slot * brick_words, bit)) {
            field.put(out, dot(voxel.as<u64>(), strides), field.in_runs);
        }
        for (i32 run = runs != nullptr ? runs[slot] : 0; run > 0; --run) {
            voxel.z += 8;
            if (voxel.z < bricks.dims.z)
                field.put(out, dot(voxel.as<u64>(), strides), field.in_run_of(slot));
        }
    }
};

}  // namespace voxelize
