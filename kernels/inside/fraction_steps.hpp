// The coverage of each voxel that is inside.
#pragma once

#include "geometry/coverage.hpp"
#include "inside/steps.hpp"

namespace voxelize {

/// Over contacts.
struct AddCoverage {
    Contacts work;
    Weights weights;
    u64* steps;

    VX_HOST_DEVICE void operator()(u64 index) const {
        work.for_each(index, [&](u32 number, const Triangle& triangle, Point brick, u32 slot) {
            const i32 weight = weights.of(number, work.mesh.own_count());
            if (weight == 0) return;
            coverage_steps(triangle, brick, brick.z == work.rules.tile.low.z,
                           [&](i32 column, i32 z, i64 step) {
                               atomic_add(&steps[scratch_index(slot, column, z)],
                                          static_cast<u64>(weight * step));
                           });
        });
    }
};

/// Over the columns of bricks.
struct SumCoverage {
    BrickList bricks;
    bool is_signed;
    const u64* steps;
    float* coverages;
    u16* runs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        // Less than this is rounding, and not a voxel to set.
        constexpr i64 noise = whole_coverage >> 27;
        const u64 column = index % brick_columns;
        u64 total = 0;
        climb(bricks, index / brick_columns, [&](u64 slot) {
            i64 coverage = 0;
            for (u32 z = 0; z < 8; ++z) {
                const u64 at = scratch_index(slot, column, z);
                total += steps[at];
                coverage =
                    least(is_signed ? static_cast<i64>(total) : magnitude(static_cast<i64>(total)),
                          whole_coverage);
                if (coverage > noise) coverages[at] = static_cast<float>(coverage) / whole_coverage;
            }
            if (column == 0 && 2 * coverage > whole_coverage)
                runs[slot] = static_cast<u16>(bricks.gap(slot));
        });
    }
};

inline constexpr i32 samples_per_axis = 4;

/// Over the columns of bricks: counts each voxel's 4x4x4 centres in a tile of the finer lattice.
struct GatherSamples {
    BrickList bricks, fine;
    const u64* inside;
    const u16* runs;
    float* coverages;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Point bottom = bricks.column_bottom(index);
        const Point lowest = bottom >> 1;
        if (!fine.tile.contains(Point{lowest.x, lowest.y, fine.tile.low.z})) return;
        u64 slot = fine.at_or_below(lowest + Point{0, 0, 3});
        for (i32 z = 7; z >= 0 && slot != fine.count; --z) {
            const Point brick = lowest + Point{0, 0, z / 2};
            if (fine.keys[slot] > key_of(brick)) {
                if (slot == 0 || !same_column(fine.keys[slot - 1], key_of(brick))) return;
                --slot;
            }
            const i32 height = brick.z - fine.brick(slot).z;
            const u32 count = height == 0 ? count_in(slot, {bottom.x & 1, bottom.y & 1, z & 1})
                              : height <= runs[slot] ? 64
                                                     : 0;
            coverages[scratch_index(index / brick_columns, index % brick_columns,
                                    static_cast<u64>(z))] = static_cast<float>(count) / 64;
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE u32 count_in(u64 slot, Point octant) const {
        const u64 mask = u64{0x0F0F'0F0F} << (32 * octant.y + 4 * octant.z);
        const u64* words = inside + slot * brick_words + 4 * octant.x;
        return count_bits(words[0] & mask) + count_bits(words[1] & mask) +
               count_bits(words[2] & mask) + count_bits(words[3] & mask);
    }
};

/// Over the bricks of a lattice eight times as fine, each of which is a voxel. Where parts overlap,
/// the sum of their volumes is not that of their union.
struct GatherOverlaps {
    BrickMap map;
    BrickList fine;
    const u64* inside;
    const u64* overlaps;
    float* coverages;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        const Point voxel = fine.brick(slot);
        const u32 place = map.place_of(voxel >> 3);
        if (words_of(overlaps, slot).count() == 0 || !map.is_marked(place)) return;
        const u32 bit = bit_in_brick(voxel);
        coverages[scratch_index(map.slot_of(place), bit / 8, bit % 8)] =
            static_cast<float>(words_of(inside, slot).count()) / brick_voxels;
    }
};

/// Over the columns of bricks.
struct MaskCoverage {
    BrickList bricks;
    const u8* sealed;  ///< Voxels that are full whatever they hold. May be null.
    float* coverages;
    u8* set;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 bits = sealed != nullptr ? sealed[index] : 0;
        for (u32 z = 0; z < 8; ++z) {
            float& coverage =
                coverages[scratch_index(index / brick_columns, index % brick_columns, z)];
            if ((bits >> z & 1) != 0) coverage = 1;
            if (coverage > 0) bits |= 1U << z;
        }
        set[index] =
            static_cast<u8>(bits & column_within(bricks.column_bottom(index), bricks.dims));
    }
};

}  // namespace voxelize
