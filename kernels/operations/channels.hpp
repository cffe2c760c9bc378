// The last touches to a chunk's channels.
#pragma once

#include "grid/chunk.hpp"
#include "grid/grid_data.hpp"

namespace voxelize {

/// From the grid's axes to the world's.
void turn_normals(Backend& backend, const Placement& grid, Chunk& chunk);

/// Takes chunks whose labels are the parts' numbers from 1, and gives them the header's values.
class LabelNumbering {
public:
    /// The header has its names, and its values unless they are those numbers.
    LabelNumbering(Backend& backend, GridHeader& header);

    /// Runs that have no label yet are of the first part.
    void apply_to(Chunk& chunk);

    /// Gives the header its counts, once it has `voxel_count`.
    void finish();

private:
    Backend& backend_;
    GridHeader& header_;
    Buffer<u16> values_;  ///< By number, with the first part's at 0 too.
    Buffer<u64> voxels_;  ///< Empty if there is one part.
    bool are_numbers_ = true;
};

}  // namespace voxelize
