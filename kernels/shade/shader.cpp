#include "shade/shader.hpp"

#include <algorithm>

#include "base/srgb.hpp"
#include "grid/mode_table.hpp"
#include "grid/placement.hpp"
#include "mesh/checks.hpp"
#include "shade/claim_steps.hpp"
#include "surface/surface.hpp"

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

/// Then no voxel's label comes from a triangle.
bool only_labels_a_solid(const Options& options) {
    return options.mode == Mode::solid && options.channels.label &&
           fields_in(options.channels).size() == 1;
}

}  // namespace

Shader::Shader(Backend& backend, const LoadedMesh& mesh, const Placement& grid,
               const Options& options)
    : backend_(backend), options_(options), per_voxel_(per_voxel(grid)) {
    scale_ = is_distance(options.mode) && is_cubic(grid.voxel_size)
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

void Shader::load_appearance(const Appearance& appearance) {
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

TextureLevel Shader::load_texture(const Texture& texture) {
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

void Shader::claim(const BinnedTile& tile, const NearestSearch* search, Chunk& result,
                   u64* claims) const {
    const Contacts& work = tile.work;
    if (is_surface(options_.mode)) {
        rasterize(tile, options_.mode,
                  ClaimSetVoxels{work.mesh, result.packing(), scale_,
                                 result.field<u32>(FieldId::count), claims});
    } else if (search != nullptr) {
        run_step(backend_, tile.bricks.count * brick_columns,
                 ClaimFromTree{tile.bricks, result.packing(), *search, claims});
    } else {
        run_step(backend_, work.count,
                 ClaimNearVoxels{work, result.packing(), scale_, work.rules.reach.radius, claims});
    }
}

TileNeeds Shader::needs() const {
    return is_surface(options_.mode) || only_labels_a_solid(options_)
               ? TileNeeds{}
               : TileNeeds{.reach = reach_from_centres(0)};
}

Chunk Shader::shade(const BinnedTile& tile, const NearestSearch* search, Chunk chunk) const {
    number_voxels(tile, chunk);
    PerField<std::byte*> outputs{};
    bool needs_triangles = false;
    for (const Field& field : fields_in(options_.channels)) {
        chunk.add_field(backend_, field.id);
        outputs[field.id] = chunk.fields[field.id].data();
        if (field.filled_by == FilledBy::rasterizing) chunk.fields[field.id].clear();
        needs_triangles |= field.filled_by != FilledBy::rasterizing;
    }
    const auto claims = Buffer<u64>::zeroed(backend_, needs_triangles ? chunk.packed_voxels : 0);
    if (!only_labels_a_solid(options_)) claim(tile, search, chunk, claims.data());
    if (!needs_triangles) return chunk;

    const AppearanceView appearance{corner_uvs_.data(),
                                    reinterpret_cast<const Float3*>(corner_colors_.data()),
                                    triangle_materials_.data(), materials_.data(), srgb_.data()};
    const bool is_all_inside = row_of(options_.mode).has_volume && chunk.inside.size() == 0;
    const u64* inside = (is_all_inside ? chunk.set : chunk.inside).data();
    if (is_offset(options_) || options_.invert) inside = nullptr;
    run_step(backend_, tile.bricks.count * brick_columns,
             ShadeVoxels{tile.bricks, chunk.packing(), claims.data(), inside, tile.work.mesh,
                         scale_, per_voxel_, appearance, triangle_parts_.data(), outputs});
    return chunk;
}

}  // namespace voxelize
