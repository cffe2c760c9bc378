// Triangle meshes: one that owns its arrays, and a view of the caller's.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>
#include <voxelize/options.hpp>
#include <voxelize/types.hpp>

namespace VOXELIZE_EXPORT voxelize {

/// Texels, top row first. They are sRGB where they give a colour, and otherwise linear.
struct Texture {
    std::int32_t width = 0;
    std::int32_t height = 0;
    std::vector<std::uint8_t> rgb{};    ///< Three bytes a texel.
    std::vector<std::uint8_t> alpha{};  ///< One a texel, or none if all are opaque.
};

enum class Wrap : std::uint8_t { repeat, mirror, clamp };

enum class TexelPart : std::uint8_t { red, green, blue, alpha };

/// A texture that one of a material's factors is multiplied by.
struct TextureMap {
    std::int32_t texture = -1;  ///< Index into `Appearance::textures`, or -1.
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    std::uint8_t uv_set = 0;          ///< 0 is `corner_uvs`, and n is `more_uvs[n - 1]`.
    TexelPart part = TexelPart::red;  ///< Where one number is wanted.
    bool operator==(const TextureMap&) const = default;
};

struct Material {
    std::array<float, 3> color{1, 1, 1};  ///< Linear light.
    std::int32_t texture = -1;            ///< Index into `Appearance::textures`, or -1.
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    float alpha = 1;
    float metallic = 0;
    float roughness = 1;
    std::array<float, 3> emissive{};  ///< Linear light.
    TextureMap alpha_map{};  ///< If it is an alpha on set 0, `texture` is weighed by its own.
    TextureMap metallic_map{};
    TextureMap roughness_map{};
    TextureMap emissive_map{};
    float alpha_cutoff = 0;       ///< What `auto_cutoff` stands for.
    bool is_masked = false;       ///< Its alpha is 1 where it reaches the cutoff, and else 0.
    bool blends_in_srgb = false;  ///< Between the corners' colours, as in 3MF.
    /// `alpha_map` may be no opacity at all, and counts only if the run's cutoff is a number.
    bool needs_cutoff = false;
};

/// What `color`, `alpha`, `metallic`, `roughness`, `emissive` and `Options::alpha_cutoff` read.
/// Each per-triangle array is complete or empty.
struct Appearance {
    std::vector<float> corner_uvs{};     ///< Six a triangle. (0, 0) is the texture's top left.
    std::vector<float> corner_colors{};  ///< Nine a triangle, in linear light.
    std::vector<std::int32_t> triangle_materials{};  ///< Index into `materials`, or -1.
    std::vector<Material> materials{};
    std::vector<Texture> textures{};
    std::vector<float> corner_alphas{};            ///< Three a triangle.
    std::array<std::vector<float>, 4> more_uvs{};  ///< Each as `corner_uvs`.
};

/// What the `label` channel reads. With no `triangle_parts`, the mesh is one part.
struct Parts {
    std::vector<std::uint32_t> triangle_parts{};  ///< Index into `names`; the label is one more.
    std::vector<std::string> names{};

    /// The first triangle of each model that was merged into the mesh, rising. One that is inside
    /// out then never subtracts from another.
    std::vector<std::uint32_t> file_starts{};
    std::vector<std::string>
        file_names{};  ///< What warnings call each of those. Some may be empty.
};

/// Where a mesh comes from, and what that says of its coordinates.
struct MeshFrame {
    /// A file that states its unit states its up axis too. That of any other is only a custom.
    std::optional<double> millimetres_per_unit{};
    std::optional<UpAxis> up{};
    std::optional<PatientSpace> space{};
    Matrix4 transform = identity_matrix;  ///< From the file's coordinates to the mesh's.
    /// `write_grid` never replaces these with the mesh's grid, nor a file that they refer to.
    std::vector<std::string> files{};
};

/// Triangles whose solid is less than all that they enclose, as a 3MF object's may be. It is where
/// their winding number is positive, outside every negative part.
struct CutBody {
    std::uint32_t first_triangle = 0;
    std::uint32_t triangle_count = 0;
    /// Each is triangles, as indices into the mesh's positions.
    std::vector<std::vector<std::uint32_t>> negative_parts{};
};

struct Mesh {
    std::vector<double> positions{};       ///< x, y, z of each vertex.
    std::vector<std::uint32_t> indices{};  ///< Three a triangle, anticlockwise seen from outside.
    Appearance appearance{};
    Parts parts{};
    std::vector<Warning> warnings{};  ///< From reading.
    MeshFrame frame{};
    std::vector<CutBody> cut_bodies{};  ///< In the order of their triangles.

    [[nodiscard]] std::size_t vertex_count() const { return positions.size() / 3; }
    [[nodiscard]] std::size_t triangle_count() const { return indices.size() / 3; }
};

/// Positions that lie among a vertex's other attributes.
struct InterleavedPositions {
    std::variant<const float*, const double*> first;  ///< The x of vertex 0. y and z follow it.
    std::size_t vertex_count = 0;
    std::size_t stride = 0;  ///< Bytes from one vertex to the next.
};

/// A mesh in the caller's memory, which must outlive the view.
struct MeshView {
    std::variant<std::span<const double>, std::span<const float>> positions;
    std::span<const std::uint32_t> indices;
    const Appearance* appearance = nullptr;
    const Parts* parts = nullptr;
    const MeshFrame* frame = nullptr;
    std::span<const CutBody> cut_bodies{};
    // A mesh that uses one of these three is copied when it is run.
    std::optional<InterleavedPositions> interleaved{};  ///< In place of `positions`.
    std::span<const std::uint16_t> short_indices{};     ///< In place of `indices`.
    bool is_indexed = true;  ///< If not, every three vertices are a triangle.

    MeshView(std::span<const double> xyz, std::span<const std::uint32_t> corners)
        : positions(xyz), indices(corners) {}
    MeshView(std::span<const float> xyz, std::span<const std::uint32_t> corners)
        : positions(xyz), indices(corners) {}
    MeshView(const Mesh& mesh)
        : positions(std::span<const double>(mesh.positions)),
          indices(mesh.indices),
          appearance(&mesh.appearance),
          parts(&mesh.parts),
          frame(&mesh.frame),
          cut_bodies(mesh.cut_bodies) {}
    MeshView(const InterleavedPositions& xyz, std::span<const std::uint32_t> corners)
        : indices(corners), interleaved(xyz) {}

    /// `xyz` is any kind of positions above.
    template <class Positions>
    MeshView(const Positions& xyz, std::span<const std::uint16_t> corners)
        : MeshView(xyz, std::span<const std::uint32_t>()) {
        short_indices = corners;
    }

    template <class Positions>
    [[nodiscard]] static MeshView unindexed(const Positions& xyz) {
        MeshView view(xyz, std::span<const std::uint32_t>());
        view.is_indexed = false;
        return view;
    }
};

/// The bounds of the vertices that triangles use.
/// Throws `InputError` for no triangles, an index out of range or a coordinate that is not finite.
[[nodiscard]] Bounds mesh_bounds(const MeshView& mesh);

/// Adds `other` to `mesh` with its colours, parts and warnings. Its parts come after `mesh`'s.
void append_mesh(Mesh& mesh, Mesh other);

/// Appends them all, in one frame. Those that state a unit and an up axis are brought to the first
/// such one's, or to what the `options` of the run to come ask for.
[[nodiscard]] Mesh merge_meshes(std::vector<Mesh> meshes, const Options& options = {});

/// A member of a merge with its own pose, which is in the merged unit and axes.
struct Part {
    Mesh mesh;
    Matrix4 transform = identity_matrix;
    std::optional<std::string> name{};  ///< With one, all of the mesh is one part of that name.
};

[[nodiscard]] Mesh merge_parts(std::vector<Part> parts, const Options& options = {});

}  // namespace voxelize
