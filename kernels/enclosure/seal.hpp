// The space that a mesh's surface voxels seal in.
#pragma once

#include "bricks/chunks.hpp"
#include "bvh/build.hpp"

namespace voxelize {

class Seal {
public:
    /// Floods the surface around the grid too, so that a crop does not leak through its cut.
    /// With the faces' `weights`, a space that lies in front of the faces around it stays air.
    Seal(Backend& backend, const SnappedMesh& mesh, Point dims,
         const std::int8_t* weights = nullptr);

    /// Sets what is sealed in. `added`, unless null, gets a mask of the voxels that were not set
    /// yet.
    void add_to(const BinnedTile& tile, Chunk& solid, u64* added = nullptr) const;

private:
    Point shift_{}, dims_{};
    Chunk walls_;  ///< With the runs of what is filled.
    Buffer<u64> filled_;
    OwnedBoxBvh bvh_;
};

}  // namespace voxelize
