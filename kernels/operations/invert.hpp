// Swaps inside and outside within the grid.
#pragma once

#include "bricks/chunks.hpp"

namespace voxelize {

TileNeeds inversion_needs(Backend& backend, GridKind kind);

/// `bricks` are the chunk's, and include the lowest of every column.
Chunk inverted(Backend& backend, const BrickList& bricks, Chunk chunk, GridKind kind);

}  // namespace voxelize
