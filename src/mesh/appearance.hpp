// Going through all that an `Appearance` has for corners, and all of a material's textures.
#pragma once

#include <limits>
#include <voxelize/mesh.hpp>

namespace voxelize {

/// Stands for a UV that the file does not give.
inline constexpr float no_uv = std::numeric_limits<float>::quiet_NaN();

struct CornerArray {
    const char* name;
    std::size_t width;  ///< Numbers for each corner.
    float neutral;      ///< What has no effect.
};

/// Calls `visit(kind, arrays...)` with the same array of each appearance, for every such array.
template <class Visit, class... Appearances>
void for_each_corner_array(Visit visit, Appearances&... looks) {
    visit(CornerArray{"corner_uvs", 2, no_uv}, looks.corner_uvs...);
    visit(CornerArray{"corner_colors", 3, 1}, looks.corner_colors...);
    visit(CornerArray{"corner_alphas", 1, 1}, looks.corner_alphas...);
    for (std::size_t set = 0; set < std::tuple_size_v<decltype(Appearance::more_uvs)>; ++set)
        visit(CornerArray{"more_uvs", 2, no_uv}, looks.more_uvs[set]...);
}

auto& uvs_of(auto& appearance, std::size_t set) {
    return set == 0 ? appearance.corner_uvs : appearance.more_uvs[set - 1];
}

/// Calls `visit(texture, uv_set)`, also for those that are -1.
void for_each_texture(auto& material, auto visit) {
    visit(material.texture, std::uint8_t{0});
    for (auto* map : {&material.alpha_map, &material.metallic_map, &material.roughness_map,
                      &material.emissive_map}) {
        visit(map->texture, map->uv_set);
    }
}

}  // namespace voxelize
