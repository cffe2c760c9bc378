// The last touches to a result in host memory.
#pragma once

#include "grid/grid_data.hpp"

namespace voxelize {

/// Turns normals from the grid's axes to the world's, and numbers the labels. Nothing else may
/// share the data of `fresh`.
Grid finish_grid(Grid fresh);

/// Counts each part's voxels, whose labels are 1, 2 and so on, and gives them `label_values`.
void number_labels(GridData& grid);

}  // namespace voxelize
