// The same voxels in other chunks.
#pragma once

#include "grid/chunk.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

/// With more of its bricks listed, as OpenVDB's `voxelizeActiveTiles` does for all. Each of `keys`
/// is listed already or lies in a run, and they may come in any order and more than once.
Chunk relisted(Backend& backend, const GridHeader& header, Chunk chunk,
               const Buffer<BrickKey>& keys);

/// One chunk of a grid's own, or a view if it has only one. It may have more voxels than `offsets`
/// could count, so it has none.
Chunk concatenated(Backend& backend, std::span<const Chunk> chunks);

}  // namespace voxelize
