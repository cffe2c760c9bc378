// Threshold dynamics: blur the solid, and cut that at the level which keeps its volume.
//
// Ruuth and Wetton, "A Simple Scheme for Volume-Preserving Motion by Mean Curvature", 2003.
#pragma once

#include "filters/derive_steps.hpp"

namespace voxelize {

/// Shares, blurred along one axis. The weights are whole numbers, so a full region stays full.
struct Blurred {
    static constexpr bool is_slow = true;

    const float* weights;  ///< From the middle outward.
    float total;
    i32 axis, radius;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        float blurred = 0;
        VX_NO_UNROLL
        for (i32 step = -radius; step <= radius; ++step)
            blurred += weights[magnitude(step)] * in.first.value(voxel + along(axis) * step);
        return {blurred / total, voxel};
    }
};

/// How many voxels a blurred share is from a level. It is true near the level.
VX_HOST_DEVICE float voxels_from_level(float share, Float3 gradient, float level) {
    return (level - share) / greatest(length(gradient), 1e-4F);
}

/// Over the lines of bricks: the volume within each of some levels of the shares.
struct MeasureLevels {
    static constexpr u32 levels = 12;
    static constexpr u64 per_voxel = 1024;

    struct Tally {
        u64 volumes[levels];
        u64 full;  ///< Voxels that are within every level. `commit` adds them to each.

        VX_HOST_DEVICE void merge(const Tally& other) {
            VX_UNROLL
            for (u32 i = 0; i < levels; ++i) volumes[i] += other.volumes[i];
            full += other.full;
        }
    };

    GridView grid;
    BrickList bricks;
    float lowest, step;  ///< With no step, it measures the shares themselves.
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 line, Tally& tally) const {
        VoxelReader reader(grid);
        const u64 slot = line / brick_columns;
        const Point brick = bricks.brick(slot);
        const u16* const runs = grid.held.held.runs;
        if (line % brick_columns == 0 && runs != nullptr)
            tally.full += run_above(brick, runs[slot], bricks.dims).volume();
        u32 parts[levels] = {};
        VX_NO_UNROLL
        for (u32 along = 0; along < 8; ++along) {
            const Point voxel = voxel_in_brick(brick, bit_on_line(line, along));
            const float share = reader.value(voxel);
            tally.full += share >= 1 ? 1 : 0;
            if (share <= 0 || share >= 1) continue;
            const float per_level = step != 0 ? voxels_from_level(0, reader.gradient(voxel), 1) : 0;
            const float first = step != 0 ? 0.5F - (lowest - share) * per_level : share;
            VX_UNROLL
            for (u32 i = 0; i < levels; ++i) {
                const float within = first - step * per_level * static_cast<float>(i);
                parts[i] += static_cast<u32>(rintf(clamped(within, 0.0F, 1.0F) * per_voxel));
            }
        }
        VX_UNROLL
        for (u32 i = 0; i < levels; ++i) tally.volumes[i] += parts[i];
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        VX_UNROLL
        for (u32 i = 0; i < levels; ++i)
            atomic_add(&total->volumes[i], tally.volumes[i] + tally.full * per_voxel);
    }
};

/// A level set whose signs and crossings are those of a level of the shares.
struct Levelled {
    float level, unit;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const float share = in.first.value(voxel);
        if (share <= 0 || share >= 1) return {share <= 0 ? HUGE_VALF : -HUGE_VALF, voxel};
        return {voxels_from_level(share, in.first.gradient(voxel), level) * unit, voxel};
    }
};

}  // namespace voxelize
