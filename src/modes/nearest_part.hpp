// Labels for the voxels that no part holds and no triangle is close to.
#pragma once

#include "geometry/triangle.hpp"
#include "grid/labels.hpp"

namespace voxelize {

/// A search on the host, among triangles that are snapped to `grid`. The arrays must outlive it.
NearestPart nearest_part(std::span<const Triangle> triangles, std::span<const u32> triangle_parts,
                         const Placement& grid);

}  // namespace voxelize
