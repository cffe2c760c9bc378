// From the public layout of a `Grid` back to the kernels'.
#pragma once

#include "grid/chunk.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

/// All of it as one chunk outside the budget, which may refer to it. `inside` is
/// given for every kind, and `inside_labels` if there are several parts.
Chunk chunk_of(Backend& backend, const Grid& grid);

}  // namespace voxelize
