// Marking the bricks that matter though no triangle touches them, by halving cells that may.
#pragma once

#include "bricks/brick_map.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Over the eight children of each cell of the level above. A cell is 2^level bricks a side.
template <class Matters>
struct RefineCells {
    Matters matters;
    BrickMap map;
    i32 level;
    const Point* parents;
    ListView<Point> cells;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Point cell = parents[index / 8] * 2 +
                           Vector<u64>{index >> 2 & 1, index >> 1 & 1, index & 1}.as<i32>();
        if (!Range{map.tile.low >> level, map.tile.high >> level}.contains(cell)) return;
        const i32 half_side = brick_units / 2 << level;
        if (!matters((cell * 2 + 1) * half_side, half_side)) return;
        level == 0 ? map.mark(map.place_of(cell)) : cells.append(cell);
    }
};

}  // namespace voxelize
