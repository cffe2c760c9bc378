// Extracting a mesh whose size something else limits.
#pragma once

#include <voxelize/extract.hpp>

namespace voxelize {

struct MeshSize {
    std::uint64_t vertices, triangles;
};

/// Throws `OptionError`.
void check_simplification(const Simplification& simplify);

/// Throws `LimitError`, with a resolution that would fit, if `needed` is more than `room`. Both are
/// of something that grows with the surface, and `problem` tells of them.
void check_mesh_fits(const Grid& grid, double needed, double room, std::string_view problem);

/// As the public one, but `check` is told the mesh's size as soon as that is known, and may throw.
Mesh extract_mesh(Voxelizer& voxelizer, const Grid& grid, const ExtractOptions& options,
                  const std::function<void(const MeshSize&)>& check);

}  // namespace voxelize
