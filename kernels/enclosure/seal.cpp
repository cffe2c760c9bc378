#include "enclosure/seal.hpp"

#include "enclosure/enclosure.hpp"
#include "enclosure/seal_steps.hpp"
#include "prepare/loaded_mesh.hpp"
#include "runtime/turns.hpp"
#include "surface/one_pass.hpp"
#include "surface/surface.hpp"

namespace voxelize {
namespace {

/// How many voxels past the grid the flood goes at most.
constexpr i32 max_margin = 2048;

std::vector<Chunk> surface_of(Backend& backend, const SnappedMesh& mesh, Point dims) {
    const TilePlan plan{mesh, dims, surface_needs()};
    std::vector<Chunk> chunks;
    if (auto whole = rasterize_in_one_pass(backend, plan, Mode::surface)) {
        if (whole->chunk.keys.size() != 0) chunks.push_back(std::move(whole->chunk));
        return chunks;
    }
    for_each_tile_within(backend, plan, all_bricks(dims), [&](BinnedTile& tile, double) {
        if (tile.bricks.count == 0) return;
        Chunk chunk = surface(tile);
        chunk.keys = std::move(tile.keys);
        chunks.push_back(std::move(chunk));
    });
    return chunks;
}

}  // namespace

Seal::Seal(Backend& backend, const SnappedMesh& mesh, Point dims) {
    const Range bounds = snapped_bounds(backend, mesh);
    const Point margin{max_margin, max_margin, max_margin};
    shift_ = lower(upper(bounds.low >> 8, margin * -1) >> 3, Point{0, 0, 0}) * -1;
    std::optional<MovedMesh> moved;
    if (!(shift_ == Point{0, 0, 0}))
        moved = MovedMesh::of(backend, mesh, bounds, 1, shift_ * brick_units);
    if (!moved) shift_ = {0, 0, 0};
    dims_ = upper(dims, lower((bounds.high + (voxel_units - 1)) >> 8, dims + margin)) + shift_ * 8;
    flooded_ = flood(backend, backend, surface_of(backend, moved ? moved->mesh : mesh, dims_),
                     dims_, true);
    tree_ = build_distance_tree(backend, mesh);
}

void Seal::add_to(const BinnedTile& tile, Chunk& solid, u64* added) const {
    const Flooded flooded{flooded_.bricks(dims_), flooded_.inside.data(), flooded_.set.data(),
                          flooded_.runs.data(), shift_};
    const Buffer<Flooded::Place> places(tile.backend,
                                        tile.bricks.count * FindNeighbours::per_brick);
    run_step(tile.backend, places.size(), FindNeighbours{tile.bricks, flooded, places.data()});
    const SealedNearby sealed{flooded, places.data()};
    Marks left(tile.backend, tile.bricks.count * brick_voxels);
    run_step(tile.backend, tile.bricks.count * brick_columns,
             AddSealed{tile.bricks, sealed, columns_of(solid.set), solid.runs.data(),
                       reinterpret_cast<u8*>(added), reinterpret_cast<u8*>(left.data())});
    run_in_turns(
        tile.backend, 0,
        LookAtSealed{tile.bricks, sealed, tree_.view(), left.in_order(), solid.set.data(), added});
}

}  // namespace voxelize
