// Sews up polygons that were split one by one, so that they share their edges again.
#pragma once

#include "mesh/cut/shells.hpp"

namespace voxelize::cutting {

struct FacePart {
    std::vector<std::uint32_t> corners;
    std::uint32_t face;  ///< The one that it is part of.
    bool is_on_a_seam;
};

/// Makes one vertex of those on a seam that are within `reach` of each other. Then each edge that
/// has no partner takes in the vertices that lie on it.
void close_seams(const std::vector<Vec3>& vertices, std::vector<FacePart>& patches, double reach);

}  // namespace voxelize::cutting
