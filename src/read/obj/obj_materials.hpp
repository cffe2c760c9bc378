// The material libraries of an OBJ file.
#pragma once

#include <span>

#include "read/obj/mtl.hpp"

namespace voxelize::reading {

/// Gives `appearance` one material for each of `names`, from the files that the `mtllib`
/// statements list, and returns each one's UV sets. What is missing is white, with a warning.
std::vector<std::vector<UvMap>> load_obj_materials(Source& source,
                                                   std::span<const std::string> statements,
                                                   std::span<const std::string> names,
                                                   Appearance& appearance);

/// By its material libraries and the headers of their textures, so that most files need no UVs.
bool may_have_cut_outs(const Source& source);

}  // namespace voxelize::reading
