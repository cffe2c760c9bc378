// Runs assimp in a process of its own, with limits on its memory and time.
#pragma once

#include "read/assimp/imported_scene.hpp"
#include "read/source.hpp"

namespace voxelize::reading {

/// The scene of `source.contents`, which is not yet checked. Fails if assimp does, in any way.
ImportedScene run_importer(Source& source, std::string_view format);

/// Fails unless `reply` is a whole scene.
ImportedScene decode_scene(Source& source, std::string_view reply);

/// The bytes of the program.
std::string_view importer_image();

/// In a portable wheel, the copy of it that finds the wheel's own assimp. Empty otherwise.
std::filesystem::path packaged_importer();

}  // namespace voxelize::reading
