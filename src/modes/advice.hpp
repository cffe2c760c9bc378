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

void add_advice(const Outcome& outcome, GridHeader& result);

}  // namespace voxelize
