// Parts of a mesh, with their colours and labels.
#pragma once

#include <voxelize/mesh.hpp>

namespace voxelize {

inline Vec3 position_of(const Mesh& mesh, std::size_t vertex) {
    return {mesh.positions[3 * vertex], mesh.positions[3 * vertex + 1],
            mesh.positions[3 * vertex + 2]};
}

/// Appends what each per-triangle array of `from` holds for one triangle, but for its indices.
void append_attributes(Mesh& to, const Mesh& from, std::size_t triangle);

/// Those triangles, on only the vertices that they use. Materials and names are not copied.
Mesh some_triangles(const Mesh& mesh, std::span<const std::uint32_t> triangles);

}  // namespace voxelize
