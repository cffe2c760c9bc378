#include "read/masks.hpp"

#include <cmath>
#include <set>
#include <voxelize/error.hpp>

#include "mesh/appearance.hpp"
#include "read/images.hpp"
#include "read/side_files.hpp"

namespace voxelize::reading {
namespace {

/// Programs also keep gloss, height or nothing at all in a colour texture's alpha.
bool is_mask(std::span<const std::uint8_t> alpha) {
    const auto share = [&](int low, int high) {
        const auto within = [&](std::uint8_t texel) { return texel >= low && texel <= high; };
        return static_cast<double>(std::ranges::count_if(alpha, within)) /
               static_cast<double>(alpha.size());
    };
    // Compression and soft edges leave some texels off the ends.
    const double clear = share(0, 15);
    const double opaque = share(240, 255);
    return clear > 0 && opaque > 0 && clear + opaque >= 0.85;
}

/// The texel in the middle of a triangle, if the texture is clear all over that.
std::optional<std::size_t> clear_texel_of(const Texture& texture, const float* uvs) {
    const auto texel_at = [&](float b, float c) {
        const auto along = [&](std::size_t axis, std::int32_t size) {
            const float at =
                std::lerp(uvs[axis], uvs[2 + axis], b) + (uvs[4 + axis] - uvs[axis]) * c;
            const double share = std::isfinite(at) ? at - std::floor(at) : 0;
            return std::min<std::size_t>(static_cast<std::size_t>(share * size), size - 1);
        };
        return along(1, texture.height) * texture.width + along(0, texture.width);
    };
    constexpr int steps = 6;
    for (int i = 0; i < steps; ++i) {
        for (int j = 0; i + j < steps; ++j) {
            const auto share = [](int step) {
                return (static_cast<float>(step) + 1.0F / 3) / steps;
            };
            if (texture.alpha[texel_at(share(i), share(j))] >= 128) return std::nullopt;
        }
    }
    return texel_at(1.0F / 3, 1.0F / 3);
}

/// Nobody models and paints many triangles in order to hide them. Where an alpha would, it marks
/// something else, such as which parts shine.
bool hides_painted_faces(const Appearance& appearance, std::int32_t number) {
    const Texture& texture = appearance.textures[number];
    std::size_t faces = 0;
    std::size_t hidden = 0;
    std::set<std::array<std::uint8_t, 3>> colors;
    for (std::size_t face = 0; face < appearance.triangle_materials.size(); ++face) {
        const std::int32_t material = appearance.triangle_materials[face];
        if (material < 0) continue;
        const TextureMap& map = appearance.materials[material].alpha_map;
        const std::vector<float>& uvs = uvs_of(appearance, map.uv_set);
        if (map.texture != number || uvs.empty()) continue;
        ++faces;
        if (const auto texel = clear_texel_of(texture, &uvs[6 * face])) {
            ++hidden;
            const std::uint8_t* const rgb = &texture.rgb[3 * *texel];
            colors.insert({rgb[0], rgb[1], rgb[2]});
        }
    }
    return 5 * hidden > faces && colors.size() >= 16;
}

}  // namespace

bool file_may_have_alpha(const Source& named_by, std::string_view name) {
    constexpr std::size_t longest_header = 1 << 16;
    const auto file = name.empty() ? std::nullopt : find_side_file(named_by, name);
    try {
        return file && may_have_alpha(load_side_file(named_by, *file, longest_header).view());
    } catch (const InputError&) {
        return false;
    }
}

void imply_mask(Material& material, TextureMap colors) {
    colors.part = TexelPart::alpha;
    material.alpha_map = colors;
    material.needs_cutoff = true;
}

void settle_implied_masks(Appearance& appearance) {
    std::map<std::int32_t, bool> are_masks;
    for (Material& material : appearance.materials) {
        if (!material.needs_cutoff) continue;
        const std::int32_t texture = material.alpha_map.texture;
        if (texture < 0 || appearance.textures[texture].alpha.empty()) {
            material.alpha_map = {};
            material.needs_cutoff = false;
            continue;
        }
        const auto [known, is_new] = are_masks.try_emplace(texture);
        if (is_new)
            known->second = is_mask(appearance.textures[texture].alpha) &&
                            !hides_painted_faces(appearance, texture);
        if (!known->second) continue;
        material.needs_cutoff = false;
        // Exporters write zero where a texture gives the value.
        if (material.alpha == 0) material.alpha = 1;
        material.alpha_cutoff = material.alpha / 2;
    }
}

}  // namespace voxelize::reading
