#include "enclosure/seal.hpp"

#include "enclosure/enclosure.hpp"
#include "enclosure/seal_steps.hpp"
#include "prepare/prepared_mesh.hpp"
#include "runtime/persistent_threads.hpp"

namespace voxelize {
namespace {

/// How many voxels past the grid the flood goes at most.
constexpr i32 max_margin = 2048;

void open_cavities(Backend& backend, const OwnedSpaces& spaces, Point shift, const BoxBvh& bvh,
                   const std::int8_t* weights) {
    const Buffer<Voter> listed(backend, spaces.components.size());
    const Workload load{.is_short = is_one_turn(backend, listed.size()), .is_uneven = true};
    Buffer<u32> votes;
    for (const u32 rays : {1U, Voter::sure_votes}) {
        const auto earlier =
            std::exchange(votes, Buffer<u32>::zeroed(backend, spaces.parents.size()));
        const auto length = Buffer<u64>::zeroed(backend, 1);
        const ListView<Voter> voters{listed.data(), listed.size(), length.data()};
        run_step(backend, listed.size(),
                 ListVoters{spaces.view, shift, voters, rays, votes.data(), earlier.data()});
        run_persistent(backend, 0, VoteOnSpaces{voters, rays, bvh, weights, votes.data()}, load);
    }
    run_step(backend, votes.size(), OpenCavities{spaces.view.sets, votes.data()});
}

}  // namespace

Seal::Seal(Backend& backend, const SnappedMesh& mesh, Point dims, const std::int8_t* weights) {
    WiderSurface wider =
        wider_surface(backend, mesh, snapped_bounds(backend, mesh), dims, max_margin);
    shift_ = wider.shift;
    dims_ = wider.dims;
    bvh_ = build_bvh<BoxNode>(backend, {mesh, nullptr}, mesh.count());
    const OutsideBudget outside(backend);
    walls_ =
        wider.chunks.size() == 1 ? std::move(wider.chunks[0]) : joined(backend, backend, wider);
    walls_.range = all_bricks(dims_);
    const OwnedSpaces spaces = join_spaces(backend, walls_.bricks(dims_), walls_.set.data(), false);
    if (weights != nullptr) open_cavities(backend, spaces, shift_, bvh_.view(), weights);
    filled_ = {backend, walls_.set.size()};
    walls_.runs = {backend, walls_.keys.size()};
    run_step(backend, walls_.keys.size(),
             FillSpaces{spaces.view, filled_.data(), walls_.runs.data()});
}

void Seal::add_to(const BinnedTile& tile, Chunk& solid, u64* added) const {
    const Flooded flooded{walls_.bricks(dims_), walls_.set.data(), filled_.data(),
                          walls_.runs.data(), shift_};
    const Buffer<Flooded::Place> places(tile.backend,
                                        tile.bricks.count * FindNeighbours::per_brick);
    run_step(tile.backend, places.size(), FindNeighbours{tile.bricks, flooded, places.data()});
    const SealedNearby sealed{flooded, places.data()};
    Marks left(tile.backend, tile.bricks.count * brick_voxels);
    run_step(tile.backend, solid.set.size(),
             AddSealed{tile.bricks, sealed, solid.set.data(), solid.runs.data(), added,
                       reinterpret_cast<u64*>(left.data())});
    run_persistent(
        tile.backend, 0,
        LookAtSealed{tile.bricks, sealed, bvh_.view(), left.in_order(), solid.set.data(), added});
}

}  // namespace voxelize
