// Where a closed mesh may have buried faces. Each face must count once, as it faces.
#pragma once

#include "bricks/chunks.hpp"
#include "grid/accessor.hpp"

namespace voxelize {

/// Not zero for each brick in which the lines between centres show one. `overlaps` marks the
/// voxels that are inside twice over.
Buffer<u32> find_doubts(const BinnedTile& tile, const Buffer<u64>& solid,
                        const Buffer<u64>& overlaps);

/// Adds the bricks of buried slivers, and then all that are beside a doubt. Gives their range.
Range complete_doubts(Backend& backend, const SnappedMesh& mesh, const Accessor& solid,
                      Buffer<u32>& doubts);

}  // namespace voxelize
