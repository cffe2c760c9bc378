#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <voxelize/mesh.hpp>

#include "mesh/appearance.hpp"
#include "mesh/checks.hpp"
#include "mesh/copy.hpp"

namespace voxelize {
namespace {

template <class Real>
Bounds bounds_of(std::span<const Real> positions, std::span<const std::uint32_t> indices) {
    check_mesh_sizes(positions.size(), indices.size());
    constexpr double far = std::numeric_limits<double>::infinity();
    Bounds bounds{{far, far, far}, {-far, -far, -far}};
    const std::size_t vertices = positions.size() / 3;
    for (std::size_t corner = 0; corner < indices.size(); ++corner) {
        const std::size_t vertex = indices[corner];
        if (vertex >= vertices) throw_bad_index(corner / 3, vertices);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double coordinate = positions[3 * vertex + axis];
            if (!std::isfinite(coordinate)) throw_not_finite(corner / 3);
            bounds.min[axis] = std::min(bounds.min[axis], coordinate);
            bounds.max[axis] = std::max(bounds.max[axis], coordinate);
        }
    }
    return bounds;
}

template <class T>
void append(std::vector<T>& to, std::vector<T>& from) {
    std::ranges::move(from, std::back_inserter(to));
}

/// Joins two arrays that are each complete or empty; `fill` completes the empty one.
template <class T>
void append_optional(std::vector<T>& to, std::size_t to_length, std::vector<T>& from,
                     std::size_t from_length, T fill) {
    if (to.empty() && from.empty()) return;
    to.resize(to_length, fill);
    from.resize(from_length, fill);
    append(to, from);
}

void append_appearance(Appearance& to, std::size_t had, Appearance& from, std::size_t added) {
    for (std::int32_t& material : from.triangle_materials) {
        if (material >= 0) material += static_cast<std::int32_t>(to.materials.size());
    }
    for (Material& material : from.materials) {
        for_each_texture(material, [&](std::int32_t& texture, std::size_t) {
            if (texture >= 0) texture += static_cast<std::int32_t>(to.textures.size());
        });
    }
    for_each_corner_array(
        [&](const CornerArray& kind, auto& all, auto& more) {
            append_optional(all, 3 * kind.width * had, more, 3 * kind.width * added,
                            std::isnan(kind.neutral) ? 0 : kind.neutral);
        },
        to, from);
    append_optional(to.triangle_materials, had, from.triangle_materials, added, -1);
    append(to.materials, from.materials);
    append(to.textures, from.textures);
}

void append_parts(Parts& to, std::size_t had, Parts& from, std::size_t added) {
    for (const std::uint32_t start : from.file_starts)
        to.file_starts.push_back(start + static_cast<std::uint32_t>(had));
    append(to.file_names, from.file_names);
    if (to.names.empty() && from.names.empty()) return;
    if (to.names.empty() && had > 0) to.names.emplace_back();
    if (from.names.empty() && added > 0) from.names.emplace_back();
    to.triangle_parts.resize(had);
    from.triangle_parts.resize(added);
    for (std::uint32_t& part : from.triangle_parts) {
        part += static_cast<std::uint32_t>(to.names.size());
    }
    append(to.triangle_parts, from.triangle_parts);
    append(to.names, from.names);
}

}  // namespace

Bounds mesh_bounds(const MeshView& mesh) {
    if (!is_plain(mesh)) return mesh_bounds(copy_mesh(mesh, {}));
    return std::visit([&](auto positions) { return bounds_of(positions, mesh.indices); },
                      mesh.positions);
}

void append_mesh(Mesh& mesh, Mesh other) {
    if (!other.indices.empty()) {
        check_mesh_sizes(mesh.positions.size() + other.positions.size(),
                         mesh.indices.size() + other.indices.size());
    }
    append_appearance(mesh.appearance, mesh.triangle_count(), other.appearance,
                      other.triangle_count());
    append_parts(mesh.parts, mesh.triangle_count(), other.parts, other.triangle_count());
    const auto renumber = [&](std::vector<std::uint32_t>& indices) {
        for (std::uint32_t& index : indices) index += mesh.vertex_count();
    };
    renumber(other.indices);
    for (CutBody& body : other.cut_bodies) {
        body.first_triangle += mesh.triangle_count();
        std::ranges::for_each(body.negative_parts, renumber);
    }
    append(mesh.cut_bodies, other.cut_bodies);
    append(mesh.positions, other.positions);
    append(mesh.indices, other.indices);
    append(mesh.warnings, other.warnings);
    append(mesh.frame.files, other.frame.files);
}

}  // namespace voxelize
