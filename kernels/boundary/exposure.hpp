// Whether all of a closed mesh is its solid's boundary. Each face must count once, as it faces.
#pragma once

#include "bricks/chunks.hpp"
#include "bricks/lookup.hpp"

namespace voxelize {

/// By the lines between the tile's centres. `overlaps` marks those that are inside twice over.
bool looks_exposed(const BinnedTile& tile, const Buffer<u64>& solid, const Buffer<u64>& overlaps);

/// By the triangles' corners, once the whole solid is known.
bool looks_exposed(Backend& backend, const SnappedMesh& mesh, const SolidMap& solid);

}  // namespace voxelize
