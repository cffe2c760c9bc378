// The library's messages name an option as `voxel_size` or `mode=filled`. The command shows flags.
#pragma once

#include <voxelize/batch.hpp>

namespace voxelize::cli {

/// What is in single quotes, or is one of `names`, is the user's own text and stays as it is.
std::string with_flags(std::string_view message, std::span<const std::string> names = {});

/// The same for its error and its warnings.
Report with_flags(Report report);

}  // namespace voxelize::cli
