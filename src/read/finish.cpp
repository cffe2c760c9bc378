#include "read/finish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "read/encoding.hpp"
#include "read/scanner.hpp"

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
    std::vector<std::int32_t> plain_copies(appearance.materials.size(), -1);
    for (std::size_t t = 0; t < appearance.triangle_materials.size(); ++t) {
        std::int32_t& material = appearance.triangle_materials[t];
        if (material < 0 || appearance.materials[material].texture < 0) continue;
        if (!appearance.corner_uvs.empty() &&
            std::ranges::all_of(std::span(appearance.corner_uvs).subspan(6 * t, 6),
                                [](float uv) { return std::isfinite(uv); })) {
            continue;
        }
        if (plain_copies[material] < 0) {
            plain_copies[material] = static_cast<std::int32_t>(appearance.materials.size());
            appearance.materials.push_back({.color = appearance.materials[material].color});
        }
        material = plain_copies[material];
    }
}

float clamped_light(float light) { return light > 0 ? std::min(light, 1.0F) : 0.0F; }

void finish_appearance(Appearance& appearance) {
    drop_unmapped_textures(appearance);
    if (appearance.textures.empty()) appearance.corner_uvs = std::vector<float>();
    if (appearance.materials.empty()) appearance.triangle_materials = std::vector<std::int32_t>();
    for (float& uv : appearance.corner_uvs) uv = std::isfinite(uv) ? uv : 0;
    for (float& light : appearance.corner_colors) light = clamped_light(light);
    for (Material& material : appearance.materials) {
        for (float& light : material.color) light = clamped_light(light);
    }
}

}  // namespace

void finish_mesh(Source& source, Mesh& mesh) {
    check_geometry(source, mesh);
    if (source.options().label_by) finish_parts(source, mesh.parts, mesh.triangle_count());
    if (source.wants_color()) finish_appearance(mesh.appearance);
    mesh.warnings = source.take_warnings();
    source.report(1);
}

}  // namespace voxelize::reading
