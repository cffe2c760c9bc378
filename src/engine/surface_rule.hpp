// Which rule a surface mode sets its voxels by.
#pragma once

#include "engine/run_step.hpp"
#include "engine/tiles.hpp"
#include "steps/surface.hpp"

namespace voxelize {

inline OverlapRule overlap_rule(Mode mode, const Range& bricks, Point dims) {
    return {mode == Mode::conservative ? 1 : 0, voxels_of(bricks) & Range{{0, 0, 0}, dims - 1}};
}

/// Hands the voxels of the tile's triangles to `sink`. Any mode but `thin` and `conservative`
/// stands for `surface`.
template <class Sink>
void rasterize(Backend& backend, const Tile& tile, Mode mode, const Sink& sink) {
    const Contacts& work = tile.work;
    if (mode == Mode::thin)
        return run_step(backend, work.count, Rasterize<ThinRule, Sink>{work, {}, sink});
    const OverlapRule rule = overlap_rule(mode, work.rules.tile, work.dims);
    run_step(backend, work.count, Rasterize<OverlapRule, Sink>{work, rule, sink});
}

}  // namespace voxelize
