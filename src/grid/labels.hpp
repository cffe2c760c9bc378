// Labels through the inside of solids: each part is filled alone, then painted on the whole.
#pragma once

#include "grid/grid_data.hpp"

namespace voxelize {

struct PartSolid {
    std::uint16_t label;
    Grid solid;
};

/// `grid`, whose `header` is given, with each set voxel that a part holds labelled by the last.
Grid paint_labels(const GridData& header, const Grid& grid, const std::vector<PartSolid>& parts);

}  // namespace voxelize
