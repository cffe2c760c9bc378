#include "engine/refine.hpp"
#include "engine/stages.hpp"
#include "steps/distance.hpp"

namespace voxelize {

void mark_band(Backend& backend, const DistanceTree& tree, double band, const BrickMap& map) {
    mark_by_refining(backend, map, NearSurface{tree, band * voxel_units});
}

Buffer<float> measure_distances(Backend& backend, const Tile& tile, const DistanceTree* tree,
                                double band, TileResult& result) {
    const u64 bricks = tile.bricks.count;
    Buffer<float> distances(backend, bricks * brick_voxels);
    const DistanceOutput output{tile.bricks, static_cast<float>(band), distances.data(),
                                columns_of(result.set)};
    if (tree != nullptr) {
        run_step(backend, bricks * brick_columns, MeasureFromTree{*tree, output});
        return distances;
    }
    // Only a single column of bricks can get this far with more contacts than `starts` can count.
    if (tile.contact_count > UINT32_MAX)
        throw OutOfMemory{tile.contact_count * sizeof(DistanceFrame)};
    const auto counts = Buffer<u32>::zeroed(backend, bricks + 1);
    const Buffer<u32> starts(backend, bricks + 1);
    const Buffer<DistanceFrame> frames(backend, tile.contact_count);
    run_step(backend, tile.work.count, CountFrames{tile.work, counts.data()});
    backend.scan(counts.data(), starts.data(), static_cast<u32>(starts.size()));
    run_step(backend, tile.work.count,
             ListFrames{tile.work, starts.data(), counts.data(), frames.data()});
    run_step(backend, bricks * brick_columns,
             MeasureFromFrames{starts.data(), frames.data(), output});
    return distances;
}

}  // namespace voxelize
