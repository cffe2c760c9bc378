// Extracting a mesh whose size something else limits.
#pragma once

#include <voxelize/extract.hpp>
#include <voxelize/shape.hpp>

#include "filters/whole_grid.hpp"

namespace voxelize {

struct MeshSize {
    std::uint64_t vertices, triangles;
};

/// Throws `OptionError`.
void check_simplification(const Simplification& simplify);
void check_sample_options(const SampleOptions& options);

struct ClosedMesh {
    Buffer<Real3> positions;
    Buffer<Vector<u32>> triangles;
};

/// The default `smooth` mesh of all labels together, in the back end's memory.
ClosedMesh closed_mesh(Backend& backend, WholeGrid grid, const Meter& meter);

/// Throws `LimitError`, with a resolution that would fit, if `needed` is more than `room`. Both are
/// of something that grows with the surface, and `problem` tells of them.
void check_mesh_fits(const Grid& grid, double needed, double room, std::string_view problem);

/// As the public one, but `check` is told the mesh's size as soon as that is known, and may throw.
Mesh extract_mesh(Voxelizer& voxelizer, const Grid& grid, const ExtractOptions& options,
                  const std::function<void(const MeshSize&)>& check);

}  // namespace voxelize
