// Marking the bricks that matter though no triangle touches them, by halving cells that may.
#pragma once

#include "geometry/caps.hpp"
#include "steps/brick_map.hpp"
#include "steps/step.hpp"

namespace voxelize {

/// Where an open mesh's winding number may pass through a half.
struct NearHalfWinding {
    CapTree caps;

    VX_SHARED bool operator()(Point centre, i32 half_side) const {
        return caps.rounded_within(centre, half_side) == CapTree::unsettled;
    }
};

/// Where a voxel may be within a wide band.
struct NearSurface {
    DistanceTree tree;
    double band;  ///< In units.

    VX_SHARED bool operator()(Point centre, i32 half_side) const {
        return band == HUGE_VAL || tree.nearest(centre, band + 1.7321 * half_side).claim != 0;
    }
};

/// Over the eight children of each cell of the level above. A cell is 2^level bricks a side.
template <class Matters>
struct RefineCells {
    Matters matters;
    BrickMap map;
    i32 level;
    const Point* parents;
    ListView<Point> cells;

    VX_SHARED void operator()(u64 index) const {
        const Point cell = parents[index / 8] * 2 +
                           Vector<u64>{index >> 2 & 1, index >> 1 & 1, index & 1}.as<i32>();
        if (!Range{map.tile.low >> level, map.tile.high >> level}.contains(cell)) return;
        const i32 half_side = brick_units / 2 << level;
        if (!matters((cell * 2 + 1) * half_side, half_side)) return;
        level == 0 ? map.mark(map.place_of(cell)) : cells.append(cell);
    }
};

/// Over the tile's columns of bricks. A full run starts from a brick, so a column that is inside
/// from the very bottom needs one there.
struct MarkInsideFloor {
    CapTree caps;
    BrickMap map;

    VX_SHARED void operator()(u64 column) const {
        const u32 place = static_cast<u32>(column) * static_cast<u32>(map.tile.size().z);
        if (caps.rounded_at(map.brick_at(place) * brick_units + brick_units / 2) != 0)
            map.mark(place);
    }
};

}  // namespace voxelize
