// The line that shows how far a run has come.
#pragma once

#include <string>
#include <voxelize/batch.hpp>

namespace voxelize::cli {

/// At most `width` columns. With several files it gives their rate over `seconds` and the time
/// left; with one, how far its stage is.
std::string progress_line(const BatchProgress& progress, double seconds, std::size_t width);

}  // namespace voxelize::cli
