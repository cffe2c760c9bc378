// The space that a mesh's surface voxels seal in, for the rule `hidden`.
#pragma once

#include "bricks/chunks.hpp"
#include "bvh/build.hpp"

namespace voxelize {

class Seal {
public:
    /// Floods the surface around the grid too, so that a crop does not leak through its cut.
    Seal(Backend& backend, const SnappedMesh& mesh, Point dims);

    /// Sets what is sealed in. `added`, unless null, gets a mask of the voxels that were not set
    /// yet.
    void add_to(const BinnedTile& tile, Chunk& solid, u64* added = nullptr) const;

private:
    Point shift_{}, dims_{};
    Chunk flooded_;
    OwnedBoxBvh bvh_;
};

}  // namespace voxelize
