#include "mesh/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <voxelize/error.hpp>

#include "mesh/appearance.hpp"

namespace voxelize {
namespace {

void check_length(const char* name, std::uint64_t length, std::uint64_t complete) {
    if (length != 0 && length != complete) {
        throw InputError(
            fmt::format("{} has {} elements, but needs {} or none", name, length, complete));
    }
}

bool is_index_or_none(std::int32_t index, std::size_t count) {
    return index >= -1 && index < static_cast<std::int64_t>(count);
}

}  // namespace

void check_mesh_sizes(std::uint64_t coordinates, std::uint64_t indices) {
    if (coordinates % 3 != 0 || indices % 3 != 0) {
        throw InputError("a mesh needs three coordinates a vertex and three indices a triangle");
    }
    if (indices == 0) throw InputError("the mesh has no triangles");
    if (std::max(coordinates, indices) / 3 > max_mesh_elements) {
        throw LimitError("the mesh has more than 2,147,483,647 triangles or vertices; split it");
    }
}

void check_appearance(const Appearance& appearance, std::uint64_t triangles) {
    for_each_corner_array(
        [&](const CornerArray& kind, const std::vector<float>& values) {
            check_length(kind.name, values.size(), 3 * kind.width * triangles);
        },
        appearance);
    check_length("triangle_materials", appearance.triangle_materials.size(), triangles);
    for (const std::int32_t material : appearance.triangle_materials) {
        if (!is_index_or_none(material, appearance.materials.size())) {
            throw InputError(
                fmt::format("a triangle names material {}, which is missing", material));
        }
    }
    for (const Material& material : appearance.materials) {
        for_each_texture(material, [&](std::int32_t texture, std::size_t uv_set) {
            if (!is_index_or_none(texture, appearance.textures.size()))
                throw InputError(
                    fmt::format("a material names texture {}, which is missing", texture));
            if (uv_set > appearance.more_uvs.size())
                throw InputError(
                    fmt::format("a material names UV set {}, but the last is 4", uv_set));
        });
    }
    for (const Texture& texture : appearance.textures) {
        if (texture.width < 1 || texture.height < 1 ||
            texture.rgb.size() != std::size_t{3} * texture.width * texture.height) {
            throw InputError("a texture needs three bytes for each of its width x height texels");
        }
        check_length("a texture's alpha", texture.alpha.size(), texture.rgb.size() / 3);
    }
}

void check_parts(const Parts& parts, std::uint64_t triangles) {
    check_length("triangle_parts", parts.triangle_parts.size(), triangles);
    if (parts.names.size() > max_parts) {
        throw LimitError(
            fmt::format("the mesh has {} parts, and labels stop at 65,535; try `label_by=material` "
                        "or `label_by=file`",
                        parts.names.size()));
    }
    for (const std::uint32_t part : parts.triangle_parts) {
        if (part >= parts.names.size()) {
            throw InputError(fmt::format("a triangle is in part {}, which has no name", part));
        }
    }
}

void throw_bad_index(std::uint64_t triangle, std::uint64_t vertices) {
    throw InputError(fmt::format("triangle {} has an index out of range; the mesh has {} vertices",
                                 triangle, vertices));
}

void throw_not_finite(std::uint64_t triangle) {
    throw InputError(fmt::format("triangle {} has a coordinate that is not finite", triangle));
}

}  // namespace voxelize
