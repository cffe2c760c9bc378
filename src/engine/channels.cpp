#include "engine/channels.hpp"

#include <algorithm>

#include "core/mesh_checks.hpp"
#include "core/srgb.hpp"
#include "engine/surface_rule.hpp"
#include "steps/claims.hpp"

namespace voxelize {
namespace {

SrgbTable srgb_table() {
    SrgbTable table{};
    for (int code = 0; code < 256; ++code) {
        table.linear[code] = linear_from_srgb(code / 255.0);
        table.threshold[code] = linear_from_srgb((code - 0.5) / 255);
    }
    return table;
}

}  // namespace

ChannelMaker::ChannelMaker(Backend& backend, const LoadedMesh& mesh, const Placement& grid,
                           const Options& options)
    : backend_(backend), options_(options), per_voxel_(per_voxel(grid)) {
    scale_ = is_distance(options.mode)
                 ? Real3{1, 1, 1}
                 : to_real3(grid.voxel_size) / std::ranges::min(grid.voxel_size);
    if (options.channels.label && mesh.parts() != nullptr) {
        check_parts(*mesh.parts(), mesh.source().triangle_count);
        triangle_parts_ = Buffer<u32>::view_of(backend, mesh.parts()->triangle_parts);
    }
    if (!options.channels.color) return;
    srgb_ = Buffer<SrgbTable>::copy_of(backend, std::array{srgb_table()});
    if (mesh.appearance() == nullptr) return;
    check_appearance(*mesh.appearance(), mesh.source().triangle_count);
    load_appearance(*mesh.appearance());
}

void ChannelMaker::load_appearance(const Appearance& appearance) {
    corner_uvs_ = Buffer<float>::view_of(backend_, appearance.corner_uvs);
    corner_colors_ = Buffer<float>::view_of(backend_, appearance.corner_colors);
    triangle_materials_ = Buffer<i32>::view_of(backend_, appearance.triangle_materials);
    std::vector<TextureLevel> loaded(appearance.textures.size());
    std::vector<MaterialView> materials;
    for (const Material& material : appearance.materials) {
        materials.push_back(
            {bits_as<Float3>(material.color), {}, material.wrap_u, material.wrap_v});
        if (material.texture < 0) continue;
        const auto texture = static_cast<std::size_t>(material.texture);
        if (loaded[texture].rgb == nullptr)
            loaded[texture] = load_texture(appearance.textures[texture]);
        materials.back().texture = loaded[texture];
    }
    materials_ = Buffer<MaterialView>::copy_of(backend_, materials);
}

TextureLevel ChannelMaker::load_texture(const Texture& texture) {
    u64 texels = 1;
    for (TextureLevel level{nullptr, texture.width, texture.height}; !level.is_last();
         level = level.halved(nullptr))
        texels += level.texels();
    const TextureLevel first{textures_.emplace_back(backend_, 3 * texels).data(), texture.width,
                             texture.height};
    backend_.upload(first.rgb, texture.rgb.data(), texture.rgb.size());
    for (TextureLevel level = first; !level.is_last(); level = level.next()) {
        run_step(backend_, level.next().texels(), ShrinkTexture{level, srgb_.data()});
    }
    return first;
}

void ChannelMaker::claim(const Tile& tile, const DistanceTree* tree, TileResult& result,
                         u64* claims) const {
    const Contacts& work = tile.work;
    if (is_surface(options_.mode)) {
        rasterize(
            backend_, tile, options_.mode,
            ClaimSetVoxels{work.mesh, result.packing(), scale_, result.counts.data(), claims});
    } else if (tree != nullptr) {
        run_step(backend_, tile.bricks.count * brick_columns,
                 ClaimFromTree{tile.bricks, result.packing(), *tree, claims});
    } else {
        run_step(backend_, work.count,
                 ClaimNearVoxels{work, result.packing(), scale_, work.rules.reach.radius, claims});
    }
}

void ChannelMaker::fill(const Tile& tile, const DistanceTree* tree, u32 voxels,
                        TileResult& result) const {
    const Channels wanted = options_.channels;
    const bool needs_triangles = wanted.normal || wanted.color || wanted.label;
    const auto claims = Buffer<u64>::zeroed(backend_, needs_triangles ? voxels : 0);
    if (wanted.count) result.counts = Buffer<u32>::zeroed(backend_, voxels);
    claim(tile, tree, result, claims.data());
    if (!needs_triangles) return;

    if (wanted.normal) result.normals = Buffer<Float3>(backend_, voxels);
    if (wanted.color) result.colors = Buffer<u8>(backend_, u64{3} * voxels);
    if (wanted.label) result.labels = Buffer<u16>(backend_, voxels);
    const AppearanceView appearance{corner_uvs_.data(),
                                    reinterpret_cast<const Float3*>(corner_colors_.data()),
                                    triangle_materials_.data(), materials_.data(), srgb_.data()};
    run_step(backend_, tile.bricks.count * brick_columns,
             ShadeVoxels{tile.bricks, result.packing(), claims.data(), result.inside.data(),
                         tile.work.mesh, scale_, per_voxel_, appearance, triangle_parts_.data(),
                         result.normals.data(), result.colors.data(), result.labels.data()});
}

}  // namespace voxelize
