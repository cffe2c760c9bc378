// Labels through the inside of solids: each part is filled alone, then painted on the whole.
#pragma once

#include "grid/grid_data.hpp"

namespace voxelize {

/// Where each of some parts lies in a grid that they share.
struct PartLayout {
    struct Cell {
        std::uint16_t label;
        Index3 shift;  ///< From this grid to the result's, in whole bricks' worth of voxels.
    };

    Index3 pitch;  ///< A cell's size.
    Index3 counts;
    std::vector<Cell> cells;  ///< By x, then y, then z. The last rows may be missing.
};

struct PartSolids {
    PartLayout layout;
    Grid solids;
};

/// `grid`, whose `header` is given, with each set voxel that parts hold labelled by one of them.
Grid paint_labels(const GridData& header, const Grid& grid, const std::vector<PartSolids>& parts,
                  LabelPriority priority);

}  // namespace voxelize
