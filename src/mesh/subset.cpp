#include "mesh/subset.hpp"

#include <unordered_map>

#include "mesh/appearance.hpp"

namespace voxelize {

void append_attributes(Mesh& to, const Mesh& from, std::size_t triangle) {
    const auto append = [&](auto& values, const auto& own, std::size_t width) {
        if (own.empty()) return;
        const auto elements = std::span(own).subspan(width * triangle, width);
        values.insert(values.end(), elements.begin(), elements.end());
    };
    for_each_corner_array([&](const CornerArray& kind, auto& values,
                              const auto& own) { append(values, own, 3 * kind.width); },
                          to.appearance, from.appearance);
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
