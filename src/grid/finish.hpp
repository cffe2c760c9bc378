// The last touches to a result in host memory.
#pragma once

#include "grid/chunked_grid.hpp"

namespace voxelize {

/// Turns normals from the grid's axes to the world's, and paints and numbers the labels. Nothing
/// else may share the data of `fresh`.
Grid finish_grid(Grid fresh);

/// The same, from chunks in host memory, which it takes.
inline Grid finish_grid(ChunkedGrid& result) { return finish_grid(result.take_grid()); }

/// Runs `work`, and throws `LimitError` in place of `std::bad_alloc`.
void within_host_memory(const std::function<void()>& work);

/// Counts each part's voxels, whose labels are 1, 2 and so on, and gives them `label_values`.
void number_labels(GridData& grid);

}  // namespace voxelize
