// The inside of triangles that do not close.
#pragma once

#include "bricks/chunks.hpp"
#include "inside/layers.hpp"

namespace voxelize {

TileNeeds open_layer_needs(Backend& backend, const Layer& layer, Point dims);

/// Sets more voxels and runs in `solid`.
void add_open_layer(const BinnedTile& tile, const Layer& layer, Chunk& solid);

}  // namespace voxelize
