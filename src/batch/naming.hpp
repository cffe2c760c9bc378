// Which output each input gets, and the refusals that keep one file from replacing another.
#pragma once

#include <voxelize/batch.hpp>

#include "batch/search.hpp"

namespace voxelize::batch {

/// One job for each input, in order, or one for all of a merge. Throws `OptionError`.
std::vector<Job> name_outputs(std::span<const std::string> asked, std::span<const Input> inputs,
                              const BatchOptions& options);

}  // namespace voxelize::batch
