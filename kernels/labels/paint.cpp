#include "labels/paint.hpp"

#include <algorithm>
#include <numeric>

#include "distance/distance.hpp"
#include "grid/bricks.hpp"
#include "grid/placement.hpp"
#include "operations/relist.hpp"
#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

/// A search takes about this much for each brick.
constexpr u64 search_bytes = 16 << 10;
constexpr u64 most_searched_bricks = 1 << 14;

/// For each label, a number that is larger for those that win.
std::vector<u32> bids_of(Backend& backend, const Buffer<PartBrick>& solids, Point dims, u64 parts,
                         LabelPriority priority) {
    std::vector<u32> labels(parts);
    std::iota(labels.begin(), labels.end(), 1);
    if (priority == LabelPriority::first) std::ranges::reverse(labels);
    if (priority == LabelPriority::smallest) {
        const auto sums = Buffer<u64>::zeroed(backend, parts + 1);
        run_step(backend, solids.size(), MeasureParts{solids.data(), dims, sums.data()});
        const std::vector<u64> voxels = sums.read_first(sums.size());
        std::ranges::stable_sort(labels, std::greater{}, [&](u32 label) { return voxels[label]; });
    }
    std::vector<u32> bids(parts + 1);
    for (u32 rank = 0; rank < parts; ++rank) bids[labels[rank]] = rank << 16 | labels[rank];
    return bids;
}

LabelledChunk labels_of(const Chunk& chunk, Point dims) {
    return {chunk.accessor(dims), chunk.offsets.data(), chunk.field<u16>(FieldId::label),
            chunk.run_labels.data()};
}

}  // namespace

PartPaint::PartPaint(Backend& backend, const GridHeader& header, Buffer<PartBrick> solids,
                     const Parts& parts, LabelPriority priority, LazyBvh& bvh)
    : backend_(backend),
      header_(header),
      dims_(to_point(header.placement.dims)),
      solids_(std::move(solids)),
      bids_(Buffer<u32>::copy_of(backend,
                                 bids_of(backend, solids_, dims_, parts.names.size(), priority))),
      parts_(parts),
      bvh_(bvh) {}

Chunk PartPaint::painted(Chunk chunk) {
    if (!is_level_set(header_.kind())) return painted_solid(header_, std::move(chunk));
    Chunk solid{.range = chunk.range,
                .keys = chunk.keys.view(),
                .set = chunk.inside.view(),
                .runs = chunk.runs.view()};
    number_voxels(backend_, solid);
    solid.add_field(backend_, FieldId::label);
    solid.fields[FieldId::label].clear();
    solid = painted_solid({header_.placement, Mode::solid, {.label = true}}, std::move(solid));
    Buffer<u16> inside_labels(backend_, solid.packed_voxels);
    if (inside_labels.size() != 0)
        backend_.copy(inside_labels.data(), solid.fields[FieldId::label].data(),
                      inside_labels.bytes());

    chunk = relisted(backend_, header_, std::move(chunk), solid.keys);
    paint_listed(chunk);
    find_nearest_parts(chunk, unlabelled_in(chunk, false));
    chunk.run_labels = std::move(solid.run_labels);
    chunk.inside_labels = std::move(inside_labels);
    return chunk;
}

Chunk PartPaint::painted_solid(const GridHeader& header, Chunk chunk) {
    const auto cuts =
        list_items(backend_, solids_.size(), CutsOfRuns{solids_.data(), chunk.accessor(dims_)});
    chunk = relisted(backend_, header, std::move(chunk), cuts);
    paint_listed(chunk);
    if (const Buffer<BrickKey> keys = unlabelled_in(chunk, true); keys.size() != 0) {
        const Buffer<u16> uniform = find_nearest_parts(chunk, keys);
        const auto changes =
            list_items(backend_, keys.size(), ChangesOfLabel{keys.data(), uniform.data()});
        chunk = relisted(backend_, header, std::move(chunk), changes);
    }
    find_nearest_parts(chunk, unlabelled_in(chunk, false));
    run_step(backend_, chunk.keys.size(), ExtendLabels{labels_of(chunk, dims_)});
    return chunk;
}

void PartPaint::paint_listed(Chunk& chunk) const {
    const u64 bricks = chunk.keys.size();
    const auto bids = Buffer<u32>::zeroed(backend_, bricks + chunk.packed_voxels);
    chunk.run_labels = Buffer<u16>::zeroed(backend_, bricks);
    run_step(backend_, solids_.size() * brick_words,
             BidForVoxels{solids_.data(), bids_.data(), chunk.bricks(dims_), chunk.packing(),
                          bids.data() + bricks, bids.data()});
    run_step(backend_, bricks, TakeBids{bids.data(), chunk.run_labels.data()});
    run_step(backend_, chunk.packed_voxels,
             TakeBids{bids.data() + bricks, chunk.field<u16>(FieldId::label)});
}

Buffer<BrickKey> PartPaint::unlabelled_in(const Chunk& chunk, bool in_runs) const {
    return list_items(backend_, chunk.keys.size(),
                      UnlabelledBricks{labels_of(chunk, dims_), in_runs});
}

Buffer<u16> PartPaint::find_nearest_parts(Chunk& chunk, const Buffer<BrickKey>& keys) {
    if (keys.size() == 0) return {};
    if (!search_) {
        const OutsideBudget outside(backend_);
        const Vec3& sides = header_.placement.voxel_size;
        triangle_parts_ = Buffer<u32>::view_of(backend_, parts_.triangle_parts);
        search_.emplace(backend_, bvh_.view(), to_real3(sides) / longest_side(sides), HUGE_VAL);
    }
    Buffer<u16> uniform = outside_budget<u16>(backend_, keys.size());
    const u64 at_once =
        clamped<u64>(backend_.budget.left() / search_bytes, 1, most_searched_bricks);
    for (u64 first = 0; first < keys.size(); first += at_once) {
        const BrickList bricks{keys.data() + first, least(at_once, keys.size() - first),
                               chunk.range, dims_};
        Chunk wanted{.set = {backend_, bricks.count * brick_words}};
        run_step(backend_, wanted.set.size(),
                 MaskUnlabelled{labels_of(chunk, dims_), bricks, wanted.set.data()});
        number_voxels(backend_, wanted);
        const auto claims = Buffer<u64>::zeroed(backend_, wanted.packed_voxels);
        claim_nearest(backend_, bricks, bvh_.mesh(), search_->view(), wanted.packing(),
                      claims.data());
        run_step(backend_, bricks.count,
                 TakeNearestParts{labels_of(chunk, dims_), bricks, wanted.offsets.data(),
                                  claims.data(), triangle_parts_.data(), uniform.data() + first});
    }
    return uniform;
}

}  // namespace voxelize
