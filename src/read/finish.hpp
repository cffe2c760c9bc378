// What every reader's mesh goes through before the caller gets it.
#pragma once

#include "read/source.hpp"

namespace voxelize::reading {

/// The name of the faces that a file puts in no object or material.
inline constexpr std::string_view unnamed_part = "default";

/// Checks the mesh, and brings its parts and appearance into their final form. A reader may leave
/// parts that no triangle uses, and UVs that are not finite where a triangle has none.
void finish_mesh(Source& source, Mesh& mesh);

}  // namespace voxelize::reading
