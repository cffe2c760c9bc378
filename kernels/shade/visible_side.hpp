// Gives each voxel the triangle that shows there, where that is not the nearest.
#pragma once

#include "bricks/chunks.hpp"
#include "bvh/build.hpp"
#include "shade/contest_steps.hpp"

namespace voxelize {

/// It keeps what it learns of triangles from one tile to the next.
class VisibleSide {
public:
    VisibleSide(Backend& backend, Mode mode, LazyBvh& bvh);

    /// For each set voxel, the claim that beats its own in `claims`, or 0. It is empty if none can.
    /// The surface modes need `hits`.
    [[nodiscard]] Buffer<u64> takeovers(const BinnedTile& tile, const Chunk& chunk,
                                        const Scenery& scenery, const u64* claims,
                                        const Buffer<VoxelHit>& hits);

private:
    void hold(const BinnedTile& tile, const Contest& contest, const Buffer<VoxelHit>& hits);
    void cast_rays(SnappedMesh mesh, u64 wanted);

    Backend& backend_;
    Mode mode_;
    LazyBvh& bvh_;
    Buffer<u32> visibilities_, wanted_;
    Buffer<u64> wanted_count_;
    u64 known_count_ = 0;
};

}  // namespace voxelize
