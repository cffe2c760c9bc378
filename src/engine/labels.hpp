// Labels through the inside of solids: each part is filled alone, then painted on the whole.
#pragma once

#include <voxelize/mesh.hpp>

#include "core/grid_data.hpp"
#include "steps/mesh_views.hpp"

namespace voxelize {

/// The triangles of each part, in their order.
std::vector<std::vector<u32>> triangles_by_part(const Parts& parts);

/// Those triangles of a mesh in host memory, as a mesh of their own.
Mesh mesh_of(const SourceMesh& mesh, const std::vector<u32>& triangles);

struct PartSolid {
    u16 label;
    Grid solid;
};

/// `grid`, whose `header` is given, with each set voxel that a part holds labelled by the last.
Grid paint_labels(const GridData& header, const Grid& grid, const std::vector<PartSolid>& parts);

}  // namespace voxelize
