// `enclosed`, which needs the whole surface at once.
#pragma once

#include "engine/tile_result.hpp"
#include "engine/tiles.hpp"

namespace voxelize {

/// Joins the tiles of a surface into one, in the memory of `where`, and fills what it encloses.
/// `copier` can reach both. Throws `OutOfMemory` if it does not fit there.
TileResult flood(Backend& where, Backend& copier, const std::vector<TileResult>& surface,
                 Point dims);

/// Adds what `filled`, in host memory, encloses to a tile's surface, and makes its `inside`.
void copy_enclosed(Backend& backend, const Tile& tile, const TileResult& filled,
                   TileResult& result);

}  // namespace voxelize
