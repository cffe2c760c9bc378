// Fills each part of a mesh as if it were alone, for labels.
#pragma once

#include "grid/chunked_grid.hpp"
#include "prepare/loaded_mesh.hpp"

namespace voxelize {

/// Gives `result` its `parts`. Many of one size take one run, set far apart on a grid of their own.
void fill_parts(LoadedMesh& mesh, const Options& options, const Meter& meter, ChunkedGrid& result);

}  // namespace voxelize
