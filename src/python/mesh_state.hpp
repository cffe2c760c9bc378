// A mesh as a pickle holds it.
#pragma once

#include <voxelize/mesh.hpp>

#include "python/bindings.hpp"

namespace voxelize::python {

nb::tuple mesh_state(const Mesh& mesh);
Mesh mesh_from_state(const nb::tuple& state);

Appearance appearance_from_state(nb::handle state);

}  // namespace voxelize::python
