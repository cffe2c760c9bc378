// The list of a tile's triangles with the voxels that they set.
#pragma once

#include "bricks/chunks.hpp"
#include "shade/hit_steps.hpp"

namespace voxelize {

/// For the surface modes.
Buffer<VoxelHit> list_hits(const BinnedTile& tile, Mode mode);

}  // namespace voxelize
