// The voxels that triangles pass through.
#pragma once

#include "bricks/chunks.hpp"
#include "runtime/run_step.hpp"
#include "surface/steps.hpp"

namespace voxelize {

inline OverlapRule overlap_rule(Mode mode, const Range& bricks, Point dims) {
    return {mode == Mode::conservative ? 1 : 0, voxels_of(bricks) & Range{{0, 0, 0}, dims - 1}};
}

/// Hands the voxels of the tile's triangles to `sink`. Any mode but `thin` and `conservative`
/// stands for `surface`.
template <class Sink>
void rasterize(const BinnedTile& tile, Mode mode, const Sink& sink) {
    const Contacts& work = tile.work;
    if (mode == Mode::thin)
        return run_step(tile.backend, work.count, Rasterize<ThinRule, Sink>{work, {}, sink});
    const OverlapRule rule = overlap_rule(mode, work.rules.tile, work.dims);
    run_step(tile.backend, work.count, Rasterize<OverlapRule, Sink>{work, rule, sink});
}

inline TileNeeds surface_needs() {
    return {
        .reach = {brick_units / 2 + 1, 0}, .bytes_per_brick = sizeof(BrickWords), .likely_set = 64};
}

Chunk surface(const BinnedTile& tile, Mode mode = Mode::surface);

}  // namespace voxelize
