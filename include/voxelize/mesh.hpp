// Triangle meshes: one that owns its arrays, and a view of the caller's.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>
#include <voxelize/types.hpp>

namespace VOXELIZE_EXPORT voxelize {

/// sRGB texels of three bytes each, top row first.
struct Texture {
    std::int32_t width = 0;
    std::int32_t height = 0;
    std::vector<std::uint8_t> rgb{};
};

enum class Wrap : std::uint8_t { repeat, mirror, clamp };

struct Material {
    std::array<float, 3> color{1, 1, 1};  ///< Linear light.
    std::int32_t texture = -1;            ///< Index into `Appearance::textures`, or -1.
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
};

/// What the `color` channel reads. Each per-triangle array is complete or empty.
struct Appearance {
    std::vector<float> corner_uvs{};     ///< Six a triangle. (0, 0) is the texture's top left.
    std::vector<float> corner_colors{};  ///< Nine a triangle, in linear light.
    std::vector<std::int32_t> triangle_materials{};  ///< Index into `materials`, or -1.
    std::vector<Material> materials{};
    std::vector<Texture> textures{};
};

/// What the `label` channel reads. With no `triangle_parts`, the mesh is one part.
struct Parts {
    std::vector<std::uint32_t> triangle_parts{};  ///< Index into `names`; the label is one more.
    std::vector<std::string> names{};
};

struct Mesh {
    std::vector<double> positions{};       ///< x, y, z of each vertex.
    std::vector<std::uint32_t> indices{};  ///< Three a triangle, anticlockwise seen from outside.
    Appearance appearance{};
    Parts parts{};
    std::vector<Warning> warnings{};  ///< From reading.

    [[nodiscard]] std::size_t vertex_count() const { return positions.size() / 3; }
    [[nodiscard]] std::size_t triangle_count() const { return indices.size() / 3; }
};

/// A mesh in the caller's memory, which must outlive the view.
struct MeshView {
    std::variant<std::span<const double>, std::span<const float>> positions;
    std::span<const std::uint32_t> indices;
    const Appearance* appearance = nullptr;
    const Parts* parts = nullptr;

    MeshView(std::span<const double> xyz, std::span<const std::uint32_t> corners)
        : positions(xyz), indices(corners) {}
    MeshView(std::span<const float> xyz, std::span<const std::uint32_t> corners)
        : positions(xyz), indices(corners) {}
    MeshView(const Mesh& mesh)
        : positions(std::span<const double>(mesh.positions)),
          indices(mesh.indices),
          appearance(&mesh.appearance),
          parts(&mesh.parts) {}
};

/// The bounds of the vertices that triangles use.
/// Throws `InputError` for no triangles, an index out of range or a coordinate that is not finite.
[[nodiscard]] Bounds mesh_bounds(const MeshView& mesh);

/// Adds `other` to `mesh` with its colours, parts and warnings. Its parts come after `mesh`'s.
void append_mesh(Mesh& mesh, Mesh other);

}  // namespace voxelize
