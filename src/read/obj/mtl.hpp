// Wavefront MTL, as far as it gives a colour.
#pragma once

#include "read/colors.hpp"
#include "read/source.hpp"

namespace voxelize::reading {

/// What `map_Kd -s` and `-o` do to a UV.
struct UvMap {
    std::array<float, 2> scale{1, 1};
    std::array<float, 2> offset{};
};

struct MtlMaterial {
    std::string name;
    Color color;
    std::string texture;
    bool clamp;
    UvMap uv_map;
};

/// `library.contents` is the file's bytes.
std::vector<MtlMaterial> parse_mtl(Source& library);

/// The names of its textures of every kind, not only of those that give a colour.
std::vector<std::string> mtl_texture_names(Source& library);

}  // namespace voxelize::reading
