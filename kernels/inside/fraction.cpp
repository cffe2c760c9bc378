#include "inside/fraction.hpp"

#include <voxelize/error.hpp>

#include "inside/fraction_steps.hpp"

namespace voxelize {

Coverage::Coverage(Backend& backend, const Interior& interior)
    : backend_(backend),
      interior_(interior),
      is_sampled_(interior.layers.rule.is_parity() ||
                  (interior.is_open && interior.layers.rule.kind != Inside::below)),
      scale_(is_sampled_ ? samples_per_axis : 8) {
    const Layers& layers = interior.layers;
    if (interior.is_planar || (!is_sampled_ && interior.facing.parts < 2)) return;
    finer_mesh_ = MovedMesh::of(backend, layers.mesh, snapped_bounds(backend, layers.mesh), scale_,
                                {0, 0, 0});
    if (!finer_mesh_) {
        if (!is_sampled_) return;
        throw LimitError(
            "for `mode=fraction`, an open mesh must lie within 1,048,576 voxels of the grid's "
            "origin; use larger voxels");
    }
    finer_.emplace(finer_mesh_->mesh, layers.dims * scale_, layers.rule);
    interior.is_open ? finer_->add_open(backend, interior.facing, interior.area * scale_ * scale_)
                     : finer_->add_closed(interior.facing);
}

TileNeeds Coverage::needs() const {
    // A triangle's volume counts in the next voxel above it too.
    const TileNeeds own{.reach = {brick_units / 2 + 1 + voxel_units, 0},
                        .bytes_per_brick = brick_voxels * sizeof(float),
                        .scratch_per_brick = brick_voxels * sizeof(u64)};
    return solid_needs(backend_, interior_) | own;
}

void Coverage::refine(const BinnedTile& tile,
                      const std::function<void(const BinnedTile&)>& gather) const {
    if (!finer_) return;
    const Range& own = tile.bricks.tile;
    const Range bricks =
        Range{own.low * scale_, (own.high + 1) * scale_ - 1} & all_bricks(finer_->dims);
    const TilePlan plan{finer_->mesh, finer_->dims, solid_needs(backend_, *finer_)};
    for_each_tile_within(backend_, plan, bricks, [&](BinnedTile& fine, double) {
        if (fine.bricks.count != 0) gather(fine);
    });
}

Chunk Coverage::of(const BinnedTile& tile) const {
    const BrickList& bricks = tile.bricks;
    const u64 columns = bricks.count * brick_columns;
    const auto covered = Buffer<float>::zeroed(backend_, bricks.count * brick_voxels);
    Chunk result =
        is_sampled_ || interior_.seal ? solid(tile, interior_.layers) : blank_chunk(tile);
    if (is_sampled_) {
        refine(tile, [&](const BinnedTile& fine) {
            const Chunk samples = solid(fine, *finer_);
            run_step(backend_, columns,
                     GatherSamples{bricks, fine.bricks, samples.set.data(), samples.runs.data(),
                                   covered.data()});
        });
    } else {
        result.runs = Buffer<u16>::zeroed(backend_, bricks.count);
        const Layer& layer = interior_.layers.all.at(0);
        {
            const auto steps = Buffer<u64>::zeroed(backend_, covered.size());
            run_step(backend_, tile.work.count,
                     AddCoverage{tile.work, layer.weights, steps.data()});
            run_step(backend_, columns,
                     SumCoverage{bricks, layer.field.is_signed, steps.data(), covered.data(),
                                 result.runs.data()});
        }
        refine(tile, [&](const BinnedTile& fine) {
            Buffer<u64> overlaps;
            const Chunk samples = solid(fine, *finer_, &overlaps);
            run_step(backend_, fine.bricks.count,
                     GatherOverlaps{tile.work.map, fine.bricks, samples.set.data(), overlaps.data(),
                                    covered.data()});
        });
    }
    const Buffer<u64> sealed(backend_, interior_.seal ? result.set.size() : 0);
    if (interior_.seal) interior_.seal->add_to(tile, result, sealed.data());
    run_step(backend_, columns,
             MaskCoverage{bricks, columns_of(sealed), covered.data(), columns_of(result.set)});
    pack_values(tile.backend, covered, 1, 1, nullptr, result);
    return result;
}

}  // namespace voxelize
