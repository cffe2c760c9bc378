// What comes before `run_mesh`, which takes only plain arrays on a grid along the axes: the mesh
// is copied if it must be moved, cut, or brought into the frame of a turned grid.
#pragma once

#include "grid/chunked_grid.hpp"

namespace voxelize {

/// With only the appearance and parts that the options need.
Mesh copy_for_run(const MeshView& mesh, const Options& options);

/// Call these within `Backend::enter`.
void run_placed(const MeshView& mesh, const Options& options, ChunkedGrid& result);
void run_placed(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result);

}  // namespace voxelize
