// Calls assimp. Only the importer program links this.
#pragma once

#include <string_view>

#include "read/imported_scene.hpp"

namespace voxelize::reading {

/// `format` is "dae" or "3ds". The scene is in the file's own axes and units.
ImportedScene import_scene(std::string_view bytes, const std::string& format);

}  // namespace voxelize::reading
