// What is inside a grid, as an image of labels wants it.
#pragma once

#include <voxelize/grid.hpp>

namespace voxelize {

/// The occupancy of a level set's negative voxels, or of those that are at least half full, with
/// their labels if there are any. Any other grid is returned as it is.
Grid segmentation_of(const Grid& grid);

}  // namespace voxelize
