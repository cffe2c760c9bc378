#include "shade/visible_side.hpp"

#include "grid/mode_table.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

VisibleSide::VisibleSide(Backend& backend, Mode mode, LazyBvh& bvh)
    : backend_(backend),
      mode_(mode),
      bvh_(bvh),
      visibilities_(Buffer<u32>::zeroed(backend, bvh.mesh().count())),
      wanted_(backend, bvh.mesh().count()),
      wanted_count_(Buffer<u64>::zeroed(backend, 1)) {}

void VisibleSide::hold(const BinnedTile& tile, const Contest& contest,
                       const Buffer<VoxelHit>& hits) {
    if (is_surface(mode_))
        return run_step(backend_, hits.size(), ContestSetVoxels{contest, tile.bricks, hits.data()});
    run_persistent(backend_, tile.bricks.count * brick_columns,
                   ContestNearVoxels{contest, tile.bricks, bvh_.view()});
}

void VisibleSide::cast_rays(SnappedMesh mesh, u64 wanted) {
    const u64 count = wanted - known_count_;
    if (count == 0) return;
    const auto cast = [&, bvh = bvh_.view()](u32 first, u32 end) {
        const CastRays step{mesh,  bvh, wanted_.data() + known_count_, count,
                            first, end, visibilities_.data()};
        run_persistent(backend_, step.size(), step);
    };
    // A few rays take a GPU as long as the longest of them, so a second round would double that.
    if (backend_.is_gpu() && count <= 4096) {
        cast(0, FaceVisibility::rays);
    } else {
        cast(0, FaceVisibility::first_rays);
        cast(FaceVisibility::first_rays, FaceVisibility::rays);
    }
    known_count_ = wanted;
}

Buffer<u64> VisibleSide::takeovers(const BinnedTile& tile, const Chunk& chunk,
                                   const Scenery& scenery, const u64* claims,
                                   const Buffer<VoxelHit>& hits) {
    const FaceVisibilities visibilities{visibilities_.data(),
                                        {wanted_.data(), wanted_.size(), wanted_count_.data()}};
    Contest contest{scenery, chunk.packing(), claims, visibilities, nullptr};
    hold(tile, contest, hits);
    const u64 wanted = wanted_count_.read();
    if (wanted == 0) return {};
    cast_rays(scenery.mesh, wanted);
    auto taken = Buffer<u64>::zeroed(backend_, chunk.packed_voxels);
    contest.takeovers = taken.data();
    hold(tile, contest, hits);
    return taken;
}

}  // namespace voxelize
