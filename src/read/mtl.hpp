// The material libraries of an OBJ file.
#pragma once

#include <span>

#include "read/source.hpp"

namespace voxelize::reading {

/// What `map_Kd -s` and `-o` do to a UV.
struct UvMap {
    std::array<float, 2> scale{1, 1};
    std::array<float, 2> offset{};
};

/// Gives `appearance` one material for each of `names`, from the files that the `mtllib`
/// statements list, and returns their UV maps. What is missing is white, with a warning.
std::vector<UvMap> load_mtl(Source& source, std::span<const std::string> statements,
                            std::span<const std::string> names, Appearance& appearance);

}  // namespace voxelize::reading
