// One call, from the caller's arrays to a grid: its checks, moves, progress and errors.
#pragma once

#include <voxelize/shape.hpp>

#include "grid/chunked_grid.hpp"

namespace voxelize {

/// With only the appearance and parts that the options need.
Mesh copy_for_run(const MeshView& mesh, const Options& options);

/// Call these within `Backend::enter`.
void run_mesh(const MeshView& mesh, const Options& options, ChunkedGrid& result);
void run_mesh(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result);
void run_mesh(const Shape& shape, Options options, ChunkedGrid& result);

/// Runs any work with progress from 0 to 1, and turns `OutOfMemory` into a `LimitError`.
void run_watched(Backend& backend, const Progress& progress,
                 const std::function<void(const Meter&)>& work);

}  // namespace voxelize
