// One call: a mesh's progress and errors, and the further runs that labels need.
#pragma once

#include "grid/chunked_grid.hpp"

namespace voxelize {

/// Call these within `Backend::enter`.
void run_mesh(const MeshView& mesh, const Options& options, ChunkedGrid& result);
void run_mesh(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result);

}  // namespace voxelize
