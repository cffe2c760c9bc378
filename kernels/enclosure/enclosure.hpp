// `enclosed`, which needs the whole surface at once.
#pragma once

#include "bricks/chunks.hpp"

namespace voxelize {

/// Joins the chunks of a surface into one, in the memory of `where`, and fills what it encloses.
/// `copier` can reach both. Throws `OutOfMemory` if it does not fit there. With `keeps_walls`,
/// the surface stays known as `inside`.
Chunk flood(Backend& where, Backend& copier, const std::vector<Chunk>& surface, Point dims,
            bool keeps_walls = false);

/// Adds what `filled`, in host memory, encloses to a tile's surface, and makes its `inside`.
Chunk with_enclosed(const BinnedTile& tile, const Chunk& filled, Chunk surface);

}  // namespace voxelize
