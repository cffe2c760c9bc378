// `Appearance` as steps see it: what a triangle looks like over one voxel.
#pragma once

#include "geometry/brick.hpp"
#include "geometry/nearest_point.hpp"
#include "shade/uv_footprint.hpp"

namespace voxelize {

/// Over the texels of the level after `finer`.
struct ShrinkTexture {
    TextureLevel finer;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const TextureLevel level = finer.next();
        const auto span = [](u64 at, i32 size) {
            return TextureSpan{static_cast<double>(at) / size, static_cast<double>(at + 1) / size,
                               Wrap::clamp};
        };
        const auto width = static_cast<u64>(level.width);
        const TexelWindow window =
            finer.window(span(index % width, level.width), span(index / width, level.height));
        const Texel mean = finer.mean(window);
        if (level.rgb != nullptr) level.coding->encode(mean.rgb, level.rgb + 3 * index);
        if (level.alpha != nullptr) level.alpha[index] = byte_of(mean.alpha);
    }
};

struct MapView {
    TextureLevel texture;  ///< With no width if there is none.
    Wrap wrap_u, wrap_v;
    u8 uv_set;
    TexelPart part;

    [[nodiscard]] VX_HOST_DEVICE bool has_patch_of(const MapView& other) const {
        return texture.width == other.texture.width && texture.height == other.texture.height &&
               wrap_u == other.wrap_u && wrap_v == other.wrap_v && uv_set == other.uv_set;
    }

    [[nodiscard]] VX_HOST_DEVICE bool has_texels_of(const MapView& other) const {
        return texture.rgb == other.texture.rgb && texture.alpha == other.texture.alpha &&
               has_patch_of(other);
    }

    [[nodiscard]] VX_HOST_DEVICE float number_in(const Texel& texel) const {
        return part == TexelPart::alpha ? texel.alpha : texel.rgb[static_cast<i32>(part)];
    }
};

struct MaterialView {
    Float3 color, emissive;
    float alpha, metallic, roughness;
    MapView color_map{}, alpha_map{}, metallic_map{}, roughness_map{}, emissive_map{};
    float cutoff;  ///< The least alpha that shows.
    bool is_masked, blends_in_srgb;
};

inline constexpr u32 uv_set_count = 5;

/// An array is null where it is empty in the `Appearance`, or not needed.
struct MaterialsView {
    const UvSet* uv_sets = nullptr;
    const Float3* corner_colors = nullptr;
    const Float3* corner_alphas = nullptr;
    const i32* triangle_materials = nullptr;
    const MaterialView* materials = nullptr;  ///< The first is for triangles with none.
    const Coding* srgb = nullptr;

    [[nodiscard]] VX_HOST_DEVICE const MaterialView& material_of(u32 triangle) const {
        return materials[triangle_materials != nullptr ? triangle_materials[triangle] + 1 : 0];
    }

    /// False if the map has no texture there.
    VX_HOST_DEVICE bool find_patch(const MapView& map, const Spot& spot, TexelPatch& patch) const {
        if (map.texture.width == 0 || uv_sets[map.uv_set].uvs == nullptr) return false;
        const UvSet& set = uv_sets[map.uv_set];
        const UvTriangle corners(set.uvs, spot.triangle);
        if (!corners.is_valid()) return false;
        patch = UvFootprint(set, corners, spot).patch(map.texture, map.wrap_u, map.wrap_v);
        return true;
    }

    [[nodiscard]] VX_HOST_DEVICE Float3 corner_light(const MaterialView& material,
                                                     const Spot& spot) const {
        if (corner_colors == nullptr) return {1, 1, 1};
        const Float3* own = corner_colors + u64{3} * spot.triangle;
        const Float3 share = spot.weights.as<float>();
        if (!material.blends_in_srgb) return own[0] * share.x + own[1] * share.y + own[2] * share.z;
        const auto blended = [&](i32 i) {
            return srgb->blend({own[0][i], own[1][i], own[2][i]}, share);
        };
        return {blended(0), blended(1), blended(2)};
    }

    /// `texel` is that of the material's alpha map.
    [[nodiscard]] VX_HOST_DEVICE float alpha(const MaterialView& material, const Spot& spot,
                                             const Texel& texel) const {
        const float own = material.alpha * material.alpha_map.number_in(texel);
        return corner_alphas != nullptr
                   ? own * dot(corner_alphas[spot.triangle], spot.weights.as<float>())
                   : own;
    }

    [[nodiscard]] VX_HOST_DEVICE bool has_even_alpha(u32 triangle) const {
        return material_of(triangle).alpha_map.texture.width == 0 &&
               (corner_alphas == nullptr || corner_alphas[triangle] == Float3{1, 1, 1});
    }
};

/// The mesh on its grid, with its materials.
struct Scenery {
    SnappedMesh mesh;
    Real3 scale;  ///< A voxel's sides, in its shortest one.
    Real3 per_voxel;
    MaterialsView shading;

    [[nodiscard]] VX_HOST_DEVICE Spot edges_of(u32 triangle) const {
        const Real3 a = mesh.source.corner(triangle, 0);
        return {triangle,
                {},
                (mesh.source.corner(triangle, 1) - a) * per_voxel,
                (mesh.source.corner(triangle, 2) - a) * per_voxel};
    }

    /// The triangle's point nearest to `centre`.
    [[nodiscard]] VX_HOST_DEVICE Spot spot(u32 triangle, Point centre) const {
        Spot spot = edges_of(triangle);
        spot.weights = TriangleProbe(mesh.triangle(triangle), scale).nearest_to(centre).weights;
        return spot;
    }

    /// Whether the triangle's alpha reaches its cutoff over a voxel.
    [[nodiscard]] VX_HOST_DEVICE bool shows(u32 triangle, Point centre) const {
        const MaterialView& material = shading.material_of(triangle);
        if (shading.has_even_alpha(triangle)) return material.alpha >= material.cutoff;
        const Spot at = spot(triangle, centre);
        TexelPatch patch{};
        TextureLevel texture = material.alpha_map.texture;
        if (material.alpha_map.part == TexelPart::alpha) texture.rgb = nullptr;
        const Texel texel = shading.find_patch(material.alpha_map, at, patch)
                                ? patch.mean_in(texture)
                                : Texel{{1, 1, 1}, 1};
        return shading.alpha(material, at, texel) >= material.cutoff;
    }
};

}  // namespace voxelize
