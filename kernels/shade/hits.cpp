#include "shade/hits.hpp"

#include "surface/surface.hpp"

namespace voxelize {
namespace {

/// It keeps the launches over them short.
constexpr u64 most_hits_of_tile = u64{1} << 27;

template <class Rule>
Buffer<VoxelHit> hits_by(const Rule& rule, Backend& backend, const Contacts& work) {
    const auto counts = Buffer<u32>::zeroed(backend, work.count + 1);
    const Buffer<u64> firsts(backend, work.count + 1);
    // A scan takes no more, and the tile is split.
    if (counts.size() > UINT32_MAX) throw OutOfMemory{backend.budget.used};
    run_step(backend, work.count, CountVoxelHits<Rule>{work, rule, counts.data()});
    backend.scan(counts.data(), firsts.data(), static_cast<u32>(counts.size()));
    const u64 count = firsts.read(work.count);
    if (count > most_hits_of_tile && can_split(work.rules.tile))
        throw OutOfMemory{count * sizeof(VoxelHit)};
    Buffer<VoxelHit> hits(backend, count);
    run_step(backend, work.count, ListVoxelHits<Rule>{work, rule, firsts.data(), hits.data()});
    return hits;
}

}  // namespace

Buffer<VoxelHit> list_hits(const BinnedTile& tile, Mode mode) {
    const Contacts& work = tile.work;
    if (mode == Mode::thin) return hits_by(ThinRule{}, tile.backend, work);
    return hits_by(overlap_rule(mode, work.rules.tile, work.dims), tile.backend, work);
}

}  // namespace voxelize
