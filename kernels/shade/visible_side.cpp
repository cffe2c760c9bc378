#include "shade/visible_side.hpp"

#include "surface/surface.hpp"

namespace voxelize {

VisibleSide::VisibleSide(Backend& backend, Mode mode, u64 triangles)
    : backend_(backend),
      mode_(mode),
      exposures_(Buffer<u32>::zeroed(backend, triangles)),
      wanted_(backend, triangles),
      wanted_count_(Buffer<u64>::zeroed(backend, 1)) {}

BoxTree VisibleSide::tree_of(SnappedMesh mesh) {
    if (tree_.leaves.size() == 0) tree_ = build_distance_tree(backend_, mesh);
    return tree_.view();
}

void VisibleSide::hold(const BinnedTile& tile, const Contest& contest, bool heeds_alpha) {
    if (is_surface(mode_)) return rasterize(tile, mode_, ContestSetVoxels{contest, heeds_alpha});
    run_step(backend_, tile.bricks.count * brick_columns,
             ContestNearVoxels{contest, tile.bricks, tree_of(contest.scenery.mesh)});
}

Buffer<u64> VisibleSide::takeovers(const BinnedTile& tile, const Chunk& chunk,
                                   const Scenery& scenery, const u64* claims, bool heeds_alpha) {
    const Exposures exposures{exposures_.data(),
                              {wanted_.data(), wanted_.size(), wanted_count_.data()}};
    Contest contest{scenery, chunk.packing(), claims, exposures, nullptr};
    hold(tile, contest, heeds_alpha);
    const u64 wanted = wanted_count_.read();
    if (wanted == 0) return {};
    const BoxTree tree = tree_of(scenery.mesh);
    for (const bool is_first_round : {true, false}) {
        const CastRays cast{scenery.mesh,          tree,           wanted_.data() + known_count_,
                            wanted - known_count_, is_first_round, exposures_.data()};
        run_step(backend_, cast.rays(), cast);
    }
    known_count_ = wanted;
    auto taken = Buffer<u64>::zeroed(backend_, chunk.packed_voxels);
    contest.takeovers = taken.data();
    hold(tile, contest, heeds_alpha);
    return taken;
}

}  // namespace voxelize
