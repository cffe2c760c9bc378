// Results for the writers' tests to write.
#pragma once

#include <voxelize/grid.hpp>

namespace voxelize::test {

/// A box that the grid's high sides cut and an octahedron, as two coloured parts.
/// It has every channel that the mode allows, and no side of the grid is a multiple of 8.
Grid two_parts(Mode mode);

/// A `solid` or `sdf` grid that is all full boxes. Label 2 starts at `x_of_second_part`.
Grid full_grid(Mode mode, const Index3& dims, std::int32_t x_of_second_part = max_voxels_per_axis);

/// Seeded random voxels in and around the grid.
std::vector<Index3> probes(const Grid& grid);

/// The linear light of an sRGB colour, to within 1e-6.
Normal in_linear_light(const Color& color);

}  // namespace voxelize::test
