// Which bricks a filter must compute. All others are wholly inside or outside.
#pragma once

#include "filters/footprint_steps.hpp"
#include "filters/whole_grid.hpp"

namespace voxelize {

using Boxes = Buffer<Range>;

/// Beyond these, the grid is the same from one voxel to the next.
Boxes varying_boxes(Backend& backend, const ReadableGrid& grid);

/// The box of each brick's bits.
Boxes boxes_of(Backend& backend, const BrickKey* keys, const u64* masks, u64 bricks);

/// The box of all that is set, active or inside. It may be empty.
Range contents_of(Backend& backend, const WholeGrid& grid);

struct InfluenceOf {
    const Boxes& boxes;
    Influence influence{};
};

/// The bricks of a grid of `dims` that any of the boxes bear on, in order.
Buffer<BrickKey> bricks_reached(Backend& backend, Point dims,
                                std::initializer_list<InfluenceOf> sources);

inline Range hull(const Range& a, const Range& b) {
    return a.empty() ? b : b.empty() ? a : Range{lower(a.low, b.low), upper(a.high, b.high)};
}

}  // namespace voxelize
