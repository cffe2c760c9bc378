// The helper program in which assimp runs.
#pragma once

#include "read/helper.hpp"
#include "read/imported.hpp"

namespace voxelize::reading {

std::string_view voxelize_importer_image();

inline constexpr Helper assimp_helper{"assimp", "libassimp", "voxelize_importer",
                                      voxelize_importer_image,
                                      "export the model again, or as glTF"};

/// The same COLLADA file without what assimp refuses or misreads. Empty if it has none of that.
std::string plainer_collada(Source& source);

}  // namespace voxelize::reading
