#include "mesh/subset.hpp"

#include <unordered_map>

namespace voxelize {

void append_attributes(Mesh& to, const Mesh& from, std::size_t triangle) {
    const auto append = [&](auto& values, const auto& own, std::size_t width) {
        if (own.empty()) return;
        const auto elements = std::span(own).subspan(width * triangle, width);
        values.insert(values.end(), elements.begin(), elements.end());
    };
    append(to.appearance.corner_uvs, from.appearance.corner_uvs, 6);
    append(to.appearance.corner_colors, from.appearance.corner_colors, 9);
    append(to.appearance.triangle_materials, from.appearance.triangle_materials, 1);
    append(to.parts.triangle_parts, from.parts.triangle_parts, 1);
}

Mesh some_triangles(const Mesh& mesh, std::span<const std::uint32_t> triangles) {
    Mesh part;
    std::unordered_map<std::uint32_t, std::uint32_t> numbers;
    for (const std::size_t triangle : triangles) {
        for (const std::uint32_t vertex : std::span(mesh.indices).subspan(3 * triangle, 3)) {
            const auto [entry, is_new] = numbers.try_emplace(vertex, part.vertex_count());
            part.indices.push_back(entry->second);
            const double* const xyz = &mesh.positions[std::size_t{3} * vertex];
            if (is_new) part.positions.insert(part.positions.end(), xyz, xyz + 3);
        }
        append_attributes(part, mesh, triangle);
    }
    return part;
}

}  // namespace voxelize
