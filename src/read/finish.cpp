#include "read/finish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "read/encoding.hpp"
#include "read/masks.hpp"
#include "read/scanner.hpp"
#include "read/textures.hpp"

namespace voxelize::reading {
namespace {

/// Text readers name the line of such a fault themselves. This catches what comes of transforms
/// and decompression, and anything that a reader has let through.
void check_geometry(Source& source, const Mesh& mesh) {
    if (mesh.indices.empty()) {
        source.fail(mesh.positions.empty()
                        ? "the file holds no triangles; export the model with its faces"
                        : "the file holds points or lines but no triangles; make a surface of "
                          "them first, or export the model with its faces");
    }
    if (std::max(mesh.vertex_count(), mesh.triangle_count()) > max_mesh_elements) {
        source.require_mesh(mesh.vertex_count(), mesh.triangle_count());
    }
    source.for_ranges(mesh.vertex_count(), 0.95, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = 3 * begin; i < 3 * end; ++i) {
            if (std::isfinite(mesh.positions[i])) continue;
            source.fail(fmt::format("vertex {} has a coordinate that is not a finite number; {}",
                                    i / 3, advice_if_wrong));
        }
    });
    source.for_ranges(mesh.triangle_count(), 0.99, [&](std::size_t begin, std::size_t end) {
        std::uint32_t largest = 0;
        for (std::size_t i = 3 * begin; i < 3 * end; ++i) {
            largest = std::max(largest, mesh.indices[i]);
        }
        if (largest < mesh.vertex_count()) return;
        source.fail(fmt::format("{}; {}", index_out_of_range(largest, mesh.vertex_count()),
                                advice_if_wrong));
    });
}

/// Keeps the parts that have triangles, in the order of their first.
void finish_parts(const Source& source, Parts& parts, std::size_t triangles) {
    if (parts.triangle_parts.empty()) {
        parts.triangle_parts.resize(triangles);
        parts.names = {source.file().filename().string()};
    }
    constexpr auto unused = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> numbers(parts.names.size(), unused);
    std::vector<std::string> names;
    for (std::uint32_t& part : parts.triangle_parts) {
        if (numbers[part] == unused) {
            numbers[part] = static_cast<std::uint32_t>(names.size());
            names.push_back(as_utf8(parts.names[part].empty() ? unnamed_part : parts.names[part]));
        }
        part = numbers[part];
    }
    if (names.size() > max_parts) {
        source.refuse(
            fmt::format("the mesh has {} parts, and labels stop at 65,535; try another `label_by`",
                        names.size()));
    }
    parts.names = std::move(names);
}

/// A triangle with a texture but no UVs gets a copy of its material without the texture.
void drop_unmapped_textures(Appearance& appearance) {
    std::map<std::pair<std::int32_t, unsigned>, std::int32_t> plain_copies;
    for (std::size_t t = 0; t < appearance.triangle_materials.size(); ++t) {
        std::int32_t& material = appearance.triangle_materials[t];
        if (material < 0) continue;
        unsigned lacking = 0;
        for_each_texture(
            appearance.materials[material], [&](std::int32_t texture, std::size_t set) {
                const std::span<const float> uvs = uvs_of(appearance, set);
                const auto is_finite = [](float uv) { return std::isfinite(uv); };
                if (texture >= 0 &&
                    (uvs.empty() || !std::ranges::all_of(uvs.subspan(6 * t, 6), is_finite)))
                    lacking |= 1U << set;
            });
        if (lacking == 0) continue;
        const auto [entry, is_new] =
            plain_copies.try_emplace({material, lacking}, appearance.materials.size());
        if (is_new) {
            Material copy = appearance.materials[material];
            for_each_texture(copy, [&](std::int32_t& texture, std::size_t set) {
                if ((lacking >> set & 1) != 0) texture = -1;
            });
            appearance.materials.push_back(copy);
        }
        material = entry->second;
    }
}

/// Leaves are often blended, not masked. Their wholly invisible texels are a cut-out all the same.
void note_cut_outs(Appearance& appearance) {
    std::vector<bool> have_holes;
    have_holes.reserve(appearance.textures.size());
    for (const Texture& texture : appearance.textures)
        have_holes.push_back(std::ranges::find(texture.alpha, 0) != texture.alpha.end());
    for (Material& material : appearance.materials) {
        const TextureMap& map = material.alpha_map;
        if (!material.is_masked && map.texture >= 0 && map.part == TexelPart::alpha &&
            have_holes[map.texture])
            material.alpha_cutoff = std::max(material.alpha_cutoff, 0.5F / 255);
    }
}

float clamped_light(float light) { return light > 0 ? std::min(light, 1.0F) : 0.0F; }

void finish_appearance(Source& source, Appearance& appearance) {
    decode_textures(source, appearance);
    settle_implied_masks(appearance);
    drop_unmapped_textures(appearance);
    note_cut_outs(appearance);
    if (appearance.materials.empty()) appearance.triangle_materials = std::vector<std::int32_t>();
    for_each_corner_array(
        [&](const CornerArray& kind, std::vector<float>& values) {
            const bool are_uvs = std::isnan(kind.neutral);
            if (are_uvs && appearance.textures.empty()) values = std::vector<float>();
            for (float& value : values)
                value = !are_uvs ? clamped_light(value) : std::isfinite(value) ? value : 0;
        },
        appearance);
    for (Material& material : appearance.materials) {
        for (float& light : material.color) light = clamped_light(light);
    }
}

}  // namespace

void finish_mesh(Source& source, Mesh& mesh) {
    check_geometry(source, mesh);
    if (source.options().label_by) finish_parts(source, mesh.parts, mesh.triangle_count());
    if (source.wants_appearance()) finish_appearance(source, mesh.appearance);
    mesh.warnings = source.take_warnings();
    source.report(1);
}

}  // namespace voxelize::reading
