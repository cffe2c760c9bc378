// Copying a tile's result into the caller's dense array, or list of indices.
#pragma once

#include "bricks/packing_steps.hpp"

namespace voxelize {

/// Over elements.
template <class T>
struct Fill {
    T* out;
    T value;

    VX_HOST_DEVICE void operator()(u64 index) const { out[index] = value; }
};

/// Over voxels: each writes itself, and the voxel at its place in each brick of the run above.
template <class T>
struct CopyDense {
    BrickList bricks;
    Packing packing;
    const float* values;  ///< Null if a set voxel is 1.
    const u64* inside;    ///< Null unless unset voxels inside hold `full`.
    const u16* runs;
    T full;
    Vector<u64> strides;
    T* out;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_voxels;
        const auto bit = static_cast<u32>(index % brick_voxels);
        Point voxel = voxel_in_brick(bricks.brick(slot), bit);
        if (voxel.x >= bricks.dims.x || voxel.y >= bricks.dims.y) return;
        if (packing.has(slot, bit)) {
            out[dot(voxel.as<u64>(), strides)] =
                values != nullptr ? static_cast<T>(values[packing.index(slot, bit)]) : T{1};
        } else if (inside != nullptr && is_set(inside + slot * brick_words, bit)) {
            out[dot(voxel.as<u64>(), strides)] = full;
        }
        for (i32 run = runs != nullptr ? runs[slot] : 0; run > 0; --run) {
            voxel.z += 8;
            if (voxel.z < bricks.dims.z) out[dot(voxel.as<u64>(), strides)] = full;
        }
    }
};

/// Over bricks: the set voxels of each and of its run.
struct CountCoordinates {
    BrickList bricks;
    const u64* set;
    const u16* runs;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        CountBrickVoxels{set, counts}(slot);
        if (runs != nullptr)
            counts[slot] +=
                static_cast<u32>(run_above(bricks.brick(slot), runs[slot], bricks.dims).volume());
    }
};

/// Over voxels, with `firsts` from `CountCoordinates`.
struct CopyCoordinates {
    BrickList bricks;
    const u64* set;
    const u16* runs;
    const u64* firsts;
    Point* out;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_voxels;
        const auto bit = static_cast<u32>(index % brick_voxels);
        const u64* words = set + slot * brick_words;
        if (is_set(words, bit))
            out[firsts[slot] + rank_in_brick(words, bit)] = voxel_in_brick(bricks.brick(slot), bit);
        if (runs == nullptr || runs[slot] == 0) return;
        const Range run = run_above(bricks.brick(slot), runs[slot], bricks.dims);
        const Vector<u32> size = run.size().as<u32>();
        Point* rows = out + firsts[slot] + rank_in_brick(words, 511) + (is_set(words, 511) ? 1 : 0);
        for (u32 i = bit; i < run.volume(); i += brick_voxels) {
            rows[i] = run.low +
                      Vector<u32>{i / size.z / size.y, i / size.z % size.y, i % size.z}.as<i32>();
        }
    }
};

}  // namespace voxelize
