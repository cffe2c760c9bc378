// From an imported scene, in which no index can be trusted, to a mesh.
#pragma once

#include "read/imported_scene.hpp"
#include "read/references.hpp"

namespace voxelize::reading {

Mesh mesh_of_scene(Source& source, const ImportedScene& imported);
Paths side_files_of(const Source& source, const ImportedScene& imported);

}  // namespace voxelize::reading
