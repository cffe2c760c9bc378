// What every stage does with the chunk of a tile.
#pragma once

#include "bricks/tiles.hpp"
#include "grid/chunk.hpp"

namespace voxelize {

/// A chunk of the tile's bricks with no voxel set.
Chunk blank_chunk(const BinnedTile& tile);

/// The voxels that are set in either.
Chunk unite(Backend& backend, Chunk solid, Chunk surface);

/// Makes `offsets`, if it has none, so that the chunk can take fields.
void number_voxels(Backend& backend, Chunk& chunk);

/// Gives the chunk its values, from one for each voxel of its bricks at `scratch_index`. They are
/// multiplied by `scale`, kept to `limit`, and made negative where `negative` has a bit.
void pack_values(Backend& backend, const Buffer<float>& scratch, double scale, float limit,
                 const u64* negative, Chunk& chunk);

/// The set voxels of its bricks, and with `runs_are_set` of the runs above them.
u64 count_voxels(Backend& backend, const Chunk& chunk, Point dims, bool runs_are_set);

}  // namespace voxelize
