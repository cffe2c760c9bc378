#include "shade/hits.hpp"

#include "runtime/compaction.hpp"
#include "surface/surface.hpp"

namespace voxelize {
namespace {

/// It keeps the launches over them short.
constexpr u64 most_hits_of_tile = u64{1} << 27;

template <class Rule>
Buffer<VoxelHit> hits_by(const Rule& rule, Backend& backend, const Contacts& work) {
    const auto [offsets, count] =
        number_items(backend, work.count, CountVoxelHits<Rule>{work, rule, nullptr});
    if (count > most_hits_of_tile && can_split(work.rules.tile))
        throw OutOfMemory{count * sizeof(VoxelHit)};
    Buffer<VoxelHit> hits(backend, count);
    run_step(backend, work.count, ListVoxelHits<Rule>{work, rule, offsets.data(), hits.data()});
    return hits;
}

}  // namespace

Buffer<VoxelHit> list_hits(const BinnedTile& tile, Mode mode) {
    const Contacts& work = tile.work;
    // The tile is split.
    if (tile.bricks.count >> VoxelHit::slot_bits != 0) throw OutOfMemory{tile.backend.budget.used};
    if (mode == Mode::thin) return hits_by(ThinRule{}, tile.backend, work);
    return hits_by(overlap_rule(mode, work.rules.tile, work.dims), tile.backend, work);
}

}  // namespace voxelize
