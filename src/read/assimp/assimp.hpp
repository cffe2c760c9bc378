// From assimp's scene, in which no index can be trusted, to a mesh.
#pragma once

#include "read/assimp/imported_scene.hpp"
#include "read/helper.hpp"

namespace voxelize::reading {

std::string_view voxelize_importer_image();

inline constexpr Helper assimp_helper{"assimp", "libassimp", "voxelize_importer",
                                      voxelize_importer_image,
                                      "export the model again, or as glTF"};

Mesh mesh_of_scene(Source& source, const ImportedScene& imported);

}  // namespace voxelize::reading
