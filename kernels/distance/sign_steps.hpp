// From the whole solid to a tile's signs and runs, and the largest value.
#pragma once

#include "bricks/brick_map.hpp"
#include "grid/accessor.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Over a tile's bricks.
struct CopySolid {
    Accessor solid;
    BrickList bricks;
    u64* inside;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const Point brick = bricks.brick(slot);
        const MaskReader words = solid.words(solid.find(brick));
        BrickWords own{};
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x)
            own.words[x] = words(x) & word_within(brick * 8, x, bricks.dims);
        reinterpret_cast<BrickWords*>(inside)[slot] = own;
    }
};

/// Over a tile's bricks. Nothing changes between them, so a gap is as the top of the brick below.
struct ExtendRuns {
    BrickList bricks;
    const u64* inside;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        runs[slot] =
            is_set(inside + slot * brick_words, 7) ? static_cast<u16>(bricks.gap(slot)) : 0;
    }
};

/// Over the solid's bricks. A run starts from a brick, so a column that is inside from the very
/// bottom needs one there.
struct MarkSolidFloor {
    Accessor solid;
    BrickMap map;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const Point brick = solid.brick(slot);
        const Point floor{brick.x, brick.y, 0};
        if (brick.z <= 0 && brick.z + solid.runs[slot] >= 0 && map.tile.contains(floor))
            map.mark(map.place_of(floor));
    }
};

/// Over words: adds the surface's voxels whose centres are outside the solid.
struct AddOuterSurface {
    const u64* surface;
    const u64* solid;
    u64* set;

    VX_HOST_DEVICE void operator()(u64 word) const { set[word] |= surface[word] & ~solid[word]; }
};

/// Over values: the bits of the largest magnitude.
struct FindLargestValue {
    struct Tally {
        u32 bits;
        VX_HOST_DEVICE void merge(const Tally& other) { bits = greatest(bits, other.bits); }
    };

    const float* values;
    u32* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        tally.merge({bits_as<u32>(magnitude(values[index]))});
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_max(total, tally.bits); }
};

}  // namespace voxelize
