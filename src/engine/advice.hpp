// Warns of a result that is probably not what the user wanted, and says why it came about.
#pragma once

#include "core/grid_data.hpp"
#include "engine/interior.hpp"

namespace voxelize {

struct Outcome {
    Range mesh_bounds;         ///< Snapped.
    const Interior* interior;  ///< Null in a mode that has none.
    u64 surface_voxels;        ///< Before `enclosed` filled them.
};

void add_advice(const Outcome& outcome, GridData& result);

}  // namespace voxelize
