// A dense array as a sparse grid, on the back end that holds it.
#pragma once

#include <voxelize/array.hpp>

#include "grid/chunked_grid.hpp"

namespace voxelize {

/// Call it within `Backend::enter`. The result's header must have its placement.
void pack_array(ArrayElements elements, const ArrayOptions& options, const Meter& meter,
                ChunkedGrid& result);

}  // namespace voxelize
