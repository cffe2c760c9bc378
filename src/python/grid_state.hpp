// A grid as plain Python objects, for pickle.
#pragma once

#include <voxelize/grid.hpp>

#include "python/bindings.hpp"

namespace voxelize::python {

nb::tuple grid_state(const Grid& grid);

/// Throws `InputError` for a state from another version, whose bytes may mean something else.
Grid grid_from_state(const nb::tuple& state);

}  // namespace voxelize::python
