// The voxels that a mesh holds.
#pragma once

#include "bricks/chunks.hpp"
#include "inside/interior.hpp"

namespace voxelize {

TileNeeds solid_needs(Backend& backend, const Interior& interior);

/// Sets the voxels whose centres are inside.
Chunk solid(const BinnedTile& tile, const Interior& interior);

TileNeeds coverage_needs(Backend& backend, const Interior& interior);

/// Sets the voxels that are partly inside, with that part as their value.
Chunk coverage(const BinnedTile& tile, const Interior& interior);

}  // namespace voxelize
