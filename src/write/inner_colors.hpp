// Colours for the inside of a solid, where the channel has none and an editor would show white.
#pragma once

#include <voxelize/grid.hpp>

namespace voxelize::writing {

/// Each white voxel that others hide takes the nearest colour along z. The only channel is `color`.
Grid with_inner_colors(const Grid& grid);

}  // namespace voxelize::writing
