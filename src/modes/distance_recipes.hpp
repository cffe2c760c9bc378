// The recipes that measure distances.
#pragma once

#include "boundary/boundary.hpp"
#include "modes/run.hpp"

namespace voxelize {

struct WholeSolid {
    SolidSurvey survey;
    bool has_floor = false;
    bool has_seal = false;
};

/// The first half of `sdf`.
WholeSolid trim_to_solid(Run& run, Boundary& boundary);

void make_sdf(Run& run);
void make_udf(Run& run);

/// `solid` and `filled` with an offset or a wall.
void make_offset_solid(Run& run);

}  // namespace voxelize
