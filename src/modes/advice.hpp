// Warns of a result that is probably not what the user wanted, and says why it came about.
#pragma once

#include "grid/bricks.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

struct Outcome {
    Range mesh_bounds;   ///< Snapped.
    bool is_planar;      ///< Known only in a mode that finds the inside.
    double area;         ///< The same. In voxel faces.
    u64 surface_voxels;  ///< Before `enclosed` filled them.
    bool is_reshaped;    ///< By an offset, a wall or inverting.
    bool is_cut_by_alpha;
};

/// Of a box in units, in voxel faces.
inline double box_area(const Range& box) {
    const Real3 sides = (box.high.as<double>() - box.low.as<double>()) / voxel_units;
    return 2 * dot(sides, with_last_axis(sides, 0));
}

void add_advice(const Outcome& outcome, GridHeader& result);

}  // namespace voxelize
