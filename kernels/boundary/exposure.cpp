#include "boundary/exposure.hpp"

#include "boundary/exposure_steps.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {

Buffer<u32> find_doubts(const BinnedTile& tile, const Buffer<u64>& solid,
                        const Buffer<u64>& overlaps) {
    Backend& backend = tile.backend;
    const u64 bricks = tile.bricks.count;
    const auto faced = Buffer<u64>::zeroed(backend, solid.size());
    const Buffer<u32> counts(backend, bricks + 1);
    Buffer<u32> doubts(backend, bricks);
    run_step(backend, tile.spread_work.count,
             FindFacedVoxels{tile.spread_work, solid.data(), faced.data()});
    run_step(backend, bricks + 1,
             CountFacedVoxels{faced.data(), overlaps.data(), bricks, counts.data(), doubts.data()});
    const auto offsets = scanned<u32>(backend, counts);
    const auto nearest = Buffer<NearestFaces>::zeroed(backend, offsets.read(bricks));
    if (nearest.size() == 0) return doubts;
    run_step(backend, tile.spread_work.count,
             FindNearestFaces{tile.spread_work, {faced.data(), offsets.data()}, nearest.data()});
    run_step(backend, 6 * nearest.size(),
             DoubtBuriedFronts{tile.work.mesh, nearest.data(), doubts.data()});
    return doubts;
}

Range complete_doubts(Backend& backend, const SnappedMesh& mesh, const Accessor& solid,
                      Buffer<u32>& doubts) {
    run_step(backend, mesh.own_count(), DoubtDeepSlivers{mesh, solid, doubts.data()});
    Buffer<u32> spread = outside_budget<u32>(backend, doubts.size());
    spread.clear();
    const RangeTally reached = run_for_total(
        backend, 27 * solid.count, SpreadDoubts{solid, doubts.data(), spread.data(), nullptr});
    doubts = std::move(spread);
    return reached.range();
}

}  // namespace voxelize
