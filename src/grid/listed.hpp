// Arrays with one row for each set voxel of some grids, in the order of `Grid::copy_coordinates`.
#pragma once

#include <voxelize/grid.hpp>

#include "grid/fields.hpp"

namespace voxelize {

/// Rows of x, y and z, which start with the grid's number if `is_numbered`.
void list_indices(std::span<const Grid> grids, bool is_numbered, std::int32_t* out);

void list_field(std::span<const Grid> grids, const Field& field, std::byte* out);

}  // namespace voxelize
