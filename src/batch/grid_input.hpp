// Jobs whose input is a grid already.
#pragma once

#include <voxelize/batch.hpp>

namespace voxelize::batch {

/// By its name.
bool is_grid_file(const std::string& file);
bool has_grid_input(const Job& job);

/// Throws `OptionError` for an option that these jobs' kinds of input have no use for.
void check_grid_inputs(std::span<const Job> jobs, const BatchOptions& options);

/// The job's input, with the channels that were asked for, or else those that its output can hold.
Grid read_grid_input(const Job& job, const BatchOptions& options, const GridReadOptions& how);

}  // namespace voxelize::batch
