// Mends what is plainly broken in a mesh's face directions, for `--inside auto`.
#pragma once

#include <vector>

#include "prepare/mesh_views.hpp"

namespace voxelize {

struct Repair {
    std::vector<std::int8_t> weights;  ///< For each triangle: 1 as it is, -1 turned, 0 dropped.
    u64 turned = 0;
    u64 dropped = 0;
};

/// `mesh` is in host memory, and its indices and coordinates have been checked.
Repair repair_faces(const SourceMesh& mesh);

}  // namespace voxelize
