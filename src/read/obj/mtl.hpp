// Wavefront MTL, as far as the channels need it.
#pragma once

#include "read/colors.hpp"
#include "read/source.hpp"

namespace voxelize::reading {

/// What a texture's `-s` and `-o` do to a UV.
struct UvMap {
    std::array<float, 2> scale{1, 1};
    std::array<float, 2> offset{};
    bool operator==(const UvMap&) const = default;
};

struct MtlMap {
    std::string file{};
    bool clamp = false;
    UvMap uv_map{};
    std::optional<TexelPart> part{};  ///< From `-imfchan`.
};

struct MtlMaterial {
    std::string name{};
    Color color = white;
    Color emissive{};
    float alpha = 1, metallic = 0, roughness = 1;
    MtlMap color_map{}, alpha_map{}, metallic_map{}, roughness_map{}, emissive_map{};
};

/// `library.contents` is the file's bytes.
std::vector<MtlMaterial> parse_mtl(Source& library);

/// The names of its textures of every kind, not only of those that give a colour.
std::vector<std::string> mtl_texture_names(Source& library);

}  // namespace voxelize::reading
