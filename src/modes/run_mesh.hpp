// One call: a mesh's progress and errors, and the further runs that labels need.
#pragma once

#include "grid/chunked_grid.hpp"

namespace voxelize {

/// Call these within `Backend::enter`.
void run_mesh(const MeshView& mesh, const Options& options, ChunkedGrid& result);
void run_mesh(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result);

/// Runs any work with progress from 0 to 1, and turns `OutOfMemory` into a `LimitError`.
void run_watched(Backend& backend, const Progress& progress,
                 const std::function<void(const Meter&)>& work);

}  // namespace voxelize
