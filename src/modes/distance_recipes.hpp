// The recipes that measure distances.
#pragma once

#include "modes/run.hpp"

namespace voxelize {

void make_sdf(Run& run);
void make_udf(Run& run);

/// `solid` and `filled` with an offset or a wall.
void make_offset_solid(Run& run);

}  // namespace voxelize
