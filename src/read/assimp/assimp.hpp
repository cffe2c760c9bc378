// From assimp's scene, in which no index can be trusted, to a mesh.
#pragma once

#include "read/assimp/importer_process.hpp"

namespace voxelize::reading {

Mesh mesh_of_scene(Source& source, const ImportedScene& imported);

}  // namespace voxelize::reading
