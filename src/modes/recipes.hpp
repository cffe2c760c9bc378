// How each mode is made from the stages in kernels/.
#pragma once

#include "inside/interior.hpp"
#include "modes/run.hpp"

namespace voxelize {

/// Settles what is inside of the mesh as snapped to that grid, and notes its warnings.
Interior interior_of(Run& run, const SnappedMesh& mesh, const Placement& grid);

/// Fills the run's result as its mode says, and adds the warnings.
void follow_recipe(Run& run);

}  // namespace voxelize
