// Fills each part of a mesh alone, for the labels inside a solid.
#pragma once

#include "labels/paint_steps.hpp"
#include "modes/run.hpp"

namespace voxelize {

/// The bricks of all their solids on the run's grid, outside the budget.
Buffer<PartBrick> fill_parts(const Run& run, const Meter& meter);

}  // namespace voxelize
