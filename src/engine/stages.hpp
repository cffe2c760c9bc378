// The stages that turn a tile's contacts into its result. Each fills some of the result's arrays.
#pragma once

#include "engine/interior.hpp"
#include "engine/tile_result.hpp"
#include "engine/tiles.hpp"

namespace voxelize {

/// Adds to the map the bricks where an open mesh's inside may end away from any triangle.
void mark_open_interior(Backend& backend, const CapTree& caps, const BrickMap& map);

/// Makes `inside`, and adds to `runs`.
void fill_inside(Backend& backend, const Tile& tile, const Interior& interior, TileResult& result);

/// Sets `set` and `runs`, and returns each voxel's share.
Buffer<float> measure_shares(Backend& backend, const Tile& tile, const Interior& interior,
                             TileResult& result);

/// Adds to the map the bricks within a wide band, in voxels.
void mark_band(Backend& backend, const DistanceTree& tree, double band, const BrickMap& map);

/// Sets `set`, and returns the distances of those voxels, in voxels. `tree` is null in a narrow
/// band.
Buffer<float> measure_distances(Backend& backend, const Tile& tile, const DistanceTree* tree,
                                double band, TileResult& result);

}  // namespace voxelize
