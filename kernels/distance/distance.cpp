#include "distance/distance.hpp"

#include <limits>

#include "bricks/refine.hpp"
#include "distance/steps.hpp"

namespace voxelize {
namespace {

/// Past this, a brick's list of triangles costs more than searching a tree for each voxel.
constexpr double widest_listed_band = 6;

float rounded_up(double length) {
    const auto nearest = static_cast<float>(length);
    return nearest >= length ? nearest : std::nextafter(nearest, HUGE_VALF);
}

void measure_from_lists(const BinnedTile& tile, const DistanceOutput& output) {
    Backend& backend = tile.backend;
    const u64 bricks = tile.bricks.count;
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
}

}  // namespace

Band::Band(Backend& backend, const SnappedMesh& mesh, double width, double voxel_size)
    : backend_(backend),
      width_(width),
      voxel_size_(voxel_size),
      background_(width != full_band ? rounded_up(width * voxel_size) : 0) {
    if (width <= widest_listed_band) return;
    tree_arrays_ = build_distance_tree(backend, mesh);
    tree_ = tree_arrays_.view();
}

TileNeeds Band::needs() const {
    TileNeeds needs{.reach = reach_from_centres(tree_ ? 0 : width_ + 0.01),
                    .bytes_per_brick = sizeof(BrickWords),
                    .scratch_per_brick = brick_voxels * sizeof(float),
                    .bytes_per_contact = tree_ ? 0 : sizeof(DistanceFrame),
                    .likely_set = tree_ ? brick_voxels : brick_voxels / 2};
    if (!tree_) return needs;
    needs.markers.emplace_back([this](const BrickMap& map) {
        mark_by_refining(backend_, map, NearSurface{*tree_, width_ * voxel_units});
    });
    return needs;
}

Chunk Band::distances(const BinnedTile& tile, Chunk solid) {
    Chunk chunk = blank_chunk(tile);
    chunk.inside = std::move(solid.set);
    chunk.runs = std::move(solid.runs);
    const Buffer<float> scratch(backend_, tile.bricks.count * brick_voxels);
    const DistanceOutput output{tile.bricks, static_cast<float>(width_), scratch.data(),
                                columns_of(chunk.set)};
    tree_ ? run_step(backend_, tile.bricks.count * brick_columns, MeasureFromTree{*tree_, output})
          : measure_from_lists(tile, output);

    const bool is_full = width_ == full_band;
    const float limit =
        is_full ? std::numeric_limits<float>::max() : std::nextafter(background_, 0.0F);
    pack_values(tile, scratch, voxel_size_, limit, chunk.inside.data(), chunk);
    if (is_full) {
        const FindLargestValue largest{chunk.field<float>(FieldId::values), nullptr};
        background_ = greatest(
            background_, bits_as<float>(run_for_total(backend_, chunk.packed_voxels, largest)));
    }
    return chunk;
}

}  // namespace voxelize
