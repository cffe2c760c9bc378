// How each mode is made from the stages in kernels/.
#pragma once

#include "modes/run.hpp"

namespace voxelize {

/// Fills the run's result as its mode says, and adds the warnings.
void follow_recipe(Run run);

}  // namespace voxelize
