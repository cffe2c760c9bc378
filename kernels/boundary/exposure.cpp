#include "boundary/exposure.hpp"

#include "boundary/exposure_steps.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

bool looks_exposed(const BinnedTile& tile, const Buffer<u64>& solid, const Buffer<u64>& overlaps) {
    Backend& backend = tile.backend;
    const u64 bricks = tile.bricks.count;
    const auto faced = Buffer<u64>::zeroed(backend, solid.size());
    const Buffer<u32> counts(backend, bricks + 1);
    run_step(backend, tile.work.count, FindFacedVoxels{tile.work, solid.data(), faced.data()});
    const auto [voxels, overlapped] = run_for_total(
        backend, bricks,
        CountFacedVoxels{faced.data(), overlaps.data(), bricks, counts.data(), nullptr});
    if (overlapped != 0) return false;
    if (voxels == 0) return true;

    const Buffer<u32> firsts(backend, counts.size());
    backend.scan(counts.data(), firsts.data(), static_cast<u32>(counts.size()));
    const auto nearest = Buffer<NearestFaces>::zeroed(backend, voxels);
    run_step(backend, 6 * tile.work.count,
             FindNearestFaces{tile.work, {faced.data(), firsts.data()}, nearest.data()});
    return run_for_total(backend, 6 * voxels,
                         CountBuriedFronts{tile.work.mesh, nearest.data(), nullptr}) == 0;
}

bool looks_exposed(Backend& backend, const SnappedMesh& mesh, const SolidMap& solid) {
    return run_for_total(backend, mesh.own_count(), CountDeepCorners{mesh, solid, nullptr}) == 0;
}

}  // namespace voxelize
