// The voxels that a mesh holds.
#pragma once

#include "bricks/chunks.hpp"
#include "inside/interior.hpp"

namespace voxelize {

TileNeeds solid_needs(Backend& backend, const Layers& layers);

inline TileNeeds solid_needs(Backend& backend, const Interior& interior) {
    return solid_needs(backend, interior.layers);
}

/// Sets the voxels whose centres are inside. `overlaps`, unless null, gets a mask of those that a
/// closed layer holds more than once.
Chunk solid(const BinnedTile& tile, const Layers& layers, Buffer<u64>* overlaps = nullptr);

/// The same with what is sealed in, where the rule asks for it.
Chunk solid(const BinnedTile& tile, const Interior& interior);

}  // namespace voxelize
