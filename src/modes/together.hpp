// Runs the small ones of a list of meshes at once: in shared launches, or on the CPU's threads.
#pragma once

#include "grid/chunked_grid.hpp"

namespace voxelize {

/// A guess at a run's working memory, or nothing if it is large enough to be run by itself.
std::optional<u64> bytes_if_small(u64 triangles, const Options& options);

/// How many of the runs, from the first on, go in one group.
std::size_t group_size(const Backend& backend, std::span<const std::optional<u64>> bytes);

/// `progress` may be empty.
using RunOne =
    std::function<void(std::size_t index, const Progress& progress, ChunkedGrid& result)>;

/// Called within `backend->enter`, with the guesses of one group. A result is null if its run
/// failed, which may be for want of memory alone: running it by itself then tells. A group that
/// takes long reports 0 to `meter`, which may stop it.
std::vector<std::shared_ptr<ChunkedGrid>> run_together(const std::shared_ptr<Backend>& backend,
                                                       std::span<const std::optional<u64>> bytes,
                                                       bool on_device, const Meter& meter,
                                                       const RunOne& run);

}  // namespace voxelize
