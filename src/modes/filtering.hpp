// The order of a grid's operations, and how its extent follows them.
#pragma once

#include <voxelize/operations.hpp>

#include "filters/whole_grid.hpp"
#include "grid/chunked_grid.hpp"

namespace voxelize {

/// The part of `process` that comes before any boolean: resampling, `pad` and `mode`.
WholeGrid on_asked_lattice(Backend& backend, WholeGrid grid, const Options& options);

/// The part that comes after, from `close` to `keep`.
WholeGrid reshaped(Backend& backend, WholeGrid grid, const Options& options, const Meter& meter);

WholeGrid combined(Backend& backend, WholeGrid first, Boolean operation, WholeGrid second,
                   Length clearance);

/// The options without those of `reshaped`, and those alone.
Options without_reshaping(Options options);
Options only_reshaping(const Options& options);

/// A view, if the grid has one chunk. Its chunks must be in the back end's memory.
WholeGrid whole_grid_of(Backend& backend, const ChunkedGrid& grid);

/// The same for a public grid, which must outlive it.
WholeGrid taken_up(Backend& backend, const Grid& grid);
WholeGrid taken_up(Backend& backend, const DeviceGrid& grid);

/// Makes it the result, with its counts.
void hand_over(Backend& backend, WholeGrid grid, ChunkedGrid& result);

}  // namespace voxelize
