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

/// Takes bricks in the order of their keys, and gives a label for each voxel of their masks.
using NearestPart = std::function<std::vector<std::uint16_t>(std::span<const Index3> origins,
                                                             std::span<const BrickMask> masks)>;

struct PartPaint {
    std::vector<PartSolids> solids;
    LabelPriority priority;
    /// Called only if some voxel needs it, since most grids have none.
    std::function<NearestPart()> prepare_search;
};

/// `grid`, with each set voxel that parts hold labelled by one of them. Any other keeps its label,
/// or if that is 0 takes the nearest part's.
Grid paint_labels(const Grid& grid, const PartPaint& paint);

}  // namespace voxelize
