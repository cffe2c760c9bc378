#include "steps/surface.hpp"

#include "engine/run_step.hpp"
#include "engine/stages.hpp"

namespace voxelize {

void rasterize(Backend& backend, const Tile& tile, Mode mode, TileResult& result) {
    const SetBits sink{result.set.data()};
    if (mode == Mode::thin)
        return run_step(backend, tile.work.count,
                        Rasterize<ThinRule, SetBits>{tile.work, {}, sink});
    const OverlapRule rule{mode == Mode::conservative ? 1 : 0};
    run_step(backend, tile.work.count, Rasterize<OverlapRule, SetBits>{tile.work, rule, sink});
}

}  // namespace voxelize
