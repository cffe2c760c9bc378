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

/// Over the columns of bricks. A coverage that is there already stays if it is larger.
struct SumCoverage {
    BrickList bricks;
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
                coverage = least(magnitude(static_cast<i64>(total)), whole_coverage);
                if (coverage > noise)
                    coverages[at] =
                        greatest(coverages[at], static_cast<float>(coverage) / whole_coverage);
            }
            if (column == 0 && 2 * coverage > whole_coverage)
                runs[slot] = static_cast<u16>(bricks.gap(slot));
        });
    }
};

inline constexpr i32 samples_per_axis = 4;

/// Over the columns of bricks: adds one of the 4x4x4 samples.
struct AddSample {
    const u8* inside;
    float* coverages;

    VX_HOST_DEVICE void operator()(u64 index) const {
        constexpr float weight = 1.0F / (samples_per_axis * samples_per_axis * samples_per_axis);
        for (u32 bits = inside[index]; bits != 0; bits &= bits - 1) {
            coverages[scratch_index(index / brick_columns, index % brick_columns,
                                    lowest_bit(bits))] += weight;
        }
    }
};

/// Over the columns of bricks.
struct MaskCoverage {
    BrickList bricks;
    const float* coverages;
    u8* set;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 bits = 0;
        for (u32 z = 0; z < 8; ++z) {
            if (coverages[scratch_index(index / brick_columns, index % brick_columns, z)] > 0)
                bits |= 1U << z;
        }
        set[index] =
            static_cast<u8>(bits & column_within(bricks.column_bottom(index), bricks.dims));
    }
};

}  // namespace voxelize
