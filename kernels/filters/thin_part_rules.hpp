// Sheets, blades and wires show in a level set as valleys of distance that hold few centres or
// none. They are grown until their voxels are face-connected.
#pragma once

#include "filters/derive_steps.hpp"
#include "filters/feature_transform_steps.hpp"

namespace voxelize {

/// Lengths are in a voxel's longest side.
struct ThinPartPolicy {
    /// The voxels this near a line in any direction are face-connected. It is the root of 2/3.
    static constexpr float half_thickness = 0.82F;
    /// A part that is this deep is thick enough as it is.
    static constexpr float thick = 0.75F;
    /// A valley's sides rise at least so much for each voxel. Those of a ball's outside do not.
    static constexpr float least_slope = 0.35F;
    /// A valley this near a thick part is an edge of that, which the contour finds by itself.
    static constexpr float edge_reach = 1.1F;
    /// Growth goes on this far past a valley, which joins it to what it touches.
    static constexpr float bridge = 1.4F;
};

/// How much the valley at each voxel must grow, or 0.
struct ThinValleys {
    using Policy = ThinPartPolicy;
    static constexpr bool is_slow = true;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        VoxelReader& grid = in.first;
        const Volume& volume = grid.grid.volume;
        const float own = grid.value(voxel) * volume.per_unit;
        if (own >= Policy::half_thickness || own <= -Policy::thick ||
            !volume.solid.voxels.contains(Range{voxel - 1, voxel + 1}))
            return {0, voxel};
        float floor = HUGE_VALF;
        float squared_gradient = 0;
        VX_NO_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            const float before = grid.value(voxel - along(axis)) * volume.per_unit;
            const float after = grid.value(voxel + along(axis)) * volume.per_unit;
            const float side = volume.sides[axis];
            // Squared distances to a face, an edge or a corner have exact differences.
            const float slope = (after * after - before * before) / (4 * side);
            squared_gradient += slope * slope;
            if (least(before, after) >= own &&
                greatest(before, after) - own >= Policy::least_slope * side)
                floor = least(floor, own - magnitude(after - before) / 2);
        }
        // A part that has been eroded away leaves a valley too, whose floor is above zero.
        const bool is_there = floor <= 0.1F || sqrtf(squared_gradient) >= own - 0.08F;
        if (floor == HUGE_VALF || floor <= -Policy::thick || !is_there || is_edge(grid, voxel, own))
            return {0, voxel};
        // A wire is deeper than a line beside its axis shows.
        for_each_point({voxel - 1, voxel + 1}, [&](Point other) {
            floor = least(floor, greatest(grid.value(other) * volume.per_unit, -Policy::thick));
        });
        return {Policy::half_thickness + least(floor, 0.0F), voxel};
    }

private:
    VX_HOST_DEVICE static bool is_edge(VoxelReader& grid, Point voxel, float own) {
        const Volume& volume = grid.grid.volume;
        bool is_near = false;
        bool has_thick_part = false;
        for_each_point({{-3, -3, -3}, {3, 3, 3}}, [&](Point step) {
            if (is_near && has_thick_part) return;
            const float depth = -grid.value(voxel + step) * volume.per_unit;
            has_thick_part |= depth >= Policy::thick;
            if (is_near || depth < 0.5F) return;
            const float way = length(step.as<float>() * volume.sides);
            is_near = way - depth <= greatest(own, 0.0F) + Policy::edge_reach;
            if (is_near || depth + own < 0.3F * way || depth < Policy::thick) return;
            // The tip of a convex part lies farther out, but the depth grows all the way to it.
            const Point half = step >> 1;
            const float middle = (grid.value(voxel + half) + grid.value(voxel + step - half)) / 2;
            is_near = middle * volume.per_unit <= (own - depth) / 2 + 0.05F;
        });
        return is_near && has_thick_part;
    }
};

/// The second grid has the valleys, which are the seeds.
struct GrownValleys {
    NearestSeeds nearest;

    VX_HOST_DEVICE Sample operator()(Readers& in, Point voxel) const {
        const float value = in.first.value(voxel);
        const NearestSeeds::Found found = nearest.from(voxel);
        if (found.distance == HUGE_VALF || magnitude(value) >= in.first.grid.background)
            return {value, voxel};
        const float unit = 1 / in.first.grid.volume.per_unit;
        const float grown = greatest(value, (found.distance - ThinPartPolicy::bridge) * unit) -
                            in.second.value(found.donor) * unit;
        return {least(value, grown), voxel};
    }
};

}  // namespace voxelize
