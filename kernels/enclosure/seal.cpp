#include "enclosure/seal.hpp"

#include "enclosure/enclosure.hpp"
#include "enclosure/seal_steps.hpp"
#include "prepare/prepared_mesh.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {
namespace {

/// How many voxels past the grid the flood goes at most.
constexpr i32 max_margin = 2048;

}  // namespace

Seal::Seal(Backend& backend, const SnappedMesh& mesh, Point dims, const std::int8_t* weights) {
    const WiderSurface wider =
        wider_surface(backend, mesh, snapped_bounds(backend, mesh), dims, max_margin);
    shift_ = wider.shift;
    dims_ = wider.dims;
    bvh_ = build_bvh<BoxNode>(backend, {mesh, nullptr}, mesh.count());
    const OutsideBudget outside(backend);
    flooded_ = flood(backend, backend, wider.chunks, dims_, [&](const Spaces& spaces, u64 nodes) {
        if (weights == nullptr) return;
        const auto votes = Buffer<u32>::zeroed(backend, nodes);
        const Buffer<Voter> listed(backend, nodes);
        const auto length = Buffer<u64>::zeroed(backend, 1);
        const ListView<Voter> voters{listed.data(), nodes, length.data()};
        run_step(backend, spaces.bricks.count, ListVoters{spaces, shift_, voters, votes.data()});
        run_persistent(backend, 0, VoteOnSpaces{voters, bvh_.view(), weights, votes.data()});
        run_step(backend, nodes, OpenCavities{spaces.sets, votes.data()});
    });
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
    run_persistent(
        tile.backend, 0,
        LookAtSealed{tile.bricks, sealed, bvh_.view(), left.in_order(), solid.set.data(), added});
}

}  // namespace voxelize
