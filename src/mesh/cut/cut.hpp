// Replaces each cut body with the surface of its solid, so that every mode takes it as a plain
// mesh.
#pragma once

#include <voxelize/mesh.hpp>

#include "base/meter.hpp"

namespace voxelize {

/// Which of a mesh's cut bodies change the result of a run.
bool needs_cut(const CutBody& body, const Options& options);

/// Its warnings go to `mesh.warnings`. Throws `InputError` if nothing is left.
void cut_bodies(Mesh& mesh, const Options& options, const Meter& meter);

}  // namespace voxelize
