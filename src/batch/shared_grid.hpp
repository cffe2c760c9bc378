// One grid, one unit and one up axis for all of a batch's jobs.
#pragma once

#include <voxelize/batch.hpp>

namespace voxelize::batch {

/// Unless the options fix the grid, this reads every input. One that fails gets its error.
void share_grid(std::span<Job> jobs, const BatchOptions& options, const BatchWatcher& watcher);

}  // namespace voxelize::batch
