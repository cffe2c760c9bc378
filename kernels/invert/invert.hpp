// Swaps inside and outside within the grid.
#pragma once

#include "bricks/chunks.hpp"

namespace voxelize {

TileNeeds inversion_needs(Backend& backend, Mode mode);

/// The chunk has the mode's values, and no channels yet.
Chunk inverted(const BinnedTile& tile, Chunk chunk, Mode mode);

}  // namespace voxelize
