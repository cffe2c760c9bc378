// The files that a mesh file refers to, whether or not a reading of it would open them.
#pragma once

#include "read/side_files.hpp"

namespace voxelize::reading {

using Paths = std::vector<std::filesystem::path>;

/// The buffers, material libraries and textures that exist. Of a damaged file it gives those that
/// can be made out, and of a pipe, which could not be read again, none.
Paths references_of(const std::filesystem::path& file, FolderListings& listings);

/// `read_mesh`. With `listings`, or if the file is a pipe, which cannot be searched later,
/// `MeshFrame::files` also has what it refers to.
Mesh read_file(const std::filesystem::path& file, const ReadOptions& options,
               FolderListings* listings,
               std::multimap<std::string, std::string>* unmatched = nullptr);

/// The same as `references_of` for `source.contents`.
Paths references_in(const Source& source);

}  // namespace voxelize::reading
