// Finds the materials, textures and buffers that a mesh file names.
#pragma once

#include "read/bytes.hpp"

namespace voxelize::reading {

bool is_url(std::string_view name);

/// The regular file that `name` means, seen from `source`'s folder. The name may have backslashes
/// or the wrong letter case, or be a path on its author's machine. A URL is never found.
std::optional<std::filesystem::path> find_side_file(const Source& source, std::string_view name);

/// Throws `InputError` or `LimitError` with that file's name.
Bytes load_side_file(const Source& source, const std::filesystem::path& file);

}  // namespace voxelize::reading
