#include "read/imported.hpp"

#include <fmt/format.h>

#include "mesh/move.hpp"
#include "read/images.hpp"
#include "read/masks.hpp"
#include "read/polygons.hpp"
#include "read/scanner.hpp"
#include "read/scene.hpp"
#include "read/textures.hpp"

namespace voxelize::reading {
namespace {

void require_sound(const Source& source, bool is_sound) {
    if (is_sound) return;
    source.fail(
        fmt::format("an index is out of range, or a coordinate not finite; {}", advice_if_wrong));
}

std::uint64_t triangles_in(const ImportedMesh& mesh) {
    std::uint64_t triangles = 0;
    for (const std::uint32_t corners : mesh.face_sizes) triangles += std::max(corners, 2U) - 2;
    return triangles;
}

void add_colors(const Source& source, const ImportedMesh& imported, Mesh& mesh) {
    Appearance& looks = mesh.appearance;
    if (!imported.uvs.empty()) {
        require_sound(source, imported.uvs.size() == 2 * mesh.vertex_count());
        looks.corner_uvs = at_corners(imported.uvs, 2, mesh.indices);
        for (std::size_t v = 1; v < looks.corner_uvs.size(); v += 2) {
            looks.corner_uvs[v] = 1 - looks.corner_uvs[v];
        }
    }
    if (source.wants_color() && !imported.colors.empty()) {
        require_sound(source, imported.colors.size() == mesh.positions.size());
        looks.corner_colors = at_corners(imported.colors, 3, mesh.indices);
        linear_from_unscaled_srgb(looks.corner_colors);
    }
}

Mesh triangles_of(Source& source, const ImportedMesh& imported) {
    Mesh mesh{.positions = imported.positions};
    require_sound(source, mesh.positions.size() % 3 == 0 &&
                              std::ranges::all_of(mesh.positions,
                                                  [](double x) { return std::isfinite(x); }) &&
                              std::ranges::all_of(imported.corners, [&](std::uint32_t corner) {
                                  return corner < mesh.vertex_count();
                              }));
    std::vector<Fan> fans;
    std::span<const std::uint32_t> corners = imported.corners;
    for (const std::uint32_t count : imported.face_sizes) {
        require_sound(source, count <= corners.size());
        if (count >= 3) append_face(mesh, fans, corners.first(count));
        corners = corners.subspan(count);
    }
    if (source.wants_appearance()) add_colors(source, imported, mesh);
    triangulate(source, mesh, fans);
    return mesh;
}

/// One object's meshes, which differ in their materials.
Mesh load_shape(Source& source, const ImportedScene& imported,
                std::span<const std::uint32_t> meshes) {
    Mesh shape;
    for (const std::uint32_t index : meshes) {
        const std::uint32_t material = imported.meshes[index].material;
        const Mesh mesh = triangles_of(source, imported.meshes[index]);
        const std::size_t had = shape.triangle_count();
        for (const std::uint32_t corner : mesh.indices)
            shape.indices.push_back(corner + shape.vertex_count());
        shape.positions.insert(shape.positions.end(), mesh.positions.begin(), mesh.positions.end());
        const auto append = [&](std::vector<float>& to, const std::vector<float>& from,
                                std::size_t width, float neutral) {
            if (from.empty()) return;
            to.resize(width * had, neutral);
            to.insert(to.end(), from.begin(), from.end());
        };
        append(shape.appearance.corner_uvs, mesh.appearance.corner_uvs, 6, no_uv);
        append(shape.appearance.corner_colors, mesh.appearance.corner_colors, 9, 1);

        const bool is_known = material < imported.materials.size();
        if (source.wants_appearance()) {
            shape.appearance.triangle_materials.resize(
                shape.triangle_count(), is_known ? static_cast<std::int32_t>(material) : -1);
        }
        if (source.labels_by(LabelBy::material)) {
            shape.parts.triangle_parts.resize(shape.triangle_count(), is_known ? material + 1 : 0);
        }
    }
    complete_arrays(shape);
    return shape;
}

Scene scene_of(Source& source, const ImportedScene& imported) {
    std::vector<std::uint64_t> triangles;
    for (const ImportedMesh& mesh : imported.meshes) {
        triangles.push_back(triangles_in(mesh));
        if (std::ranges::any_of(mesh.face_sizes, [](std::uint32_t size) { return size < 3; })) {
            source.warn_of_points_and_lines();
        }
    }
    Scene scene;
    std::map<std::vector<std::uint32_t>, std::size_t> shapes;
    for (const ImportedObject& object : imported.objects) {
        const auto [entry, is_new] = shapes.try_emplace(object.meshes, scene.shapes.size());
        scene.roots.push_back({scene.nodes.size(), object.world});
        scene.nodes.push_back({.name = object.name, .shape = entry->second});
        if (!is_new) continue;
        Scene::Shape& shape = scene.shapes.emplace_back();
        shape.load = [&] { return load_shape(source, imported, object.meshes); };
        for (const std::uint32_t mesh : object.meshes) {
            require_sound(source, mesh < imported.meshes.size());
            shape.vertices += imported.meshes[mesh].positions.size() / 3;
            shape.triangles += triangles[mesh];
        }
    }
    return scene;
}

std::string_view embedded_image(const ImportedScene& imported, const ImportedMaterial& material) {
    return is_index(material.embedded, imported.images.size())
               ? std::string_view(imported.images[material.embedded])
               : "";
}

bool texture_may_have_alpha(const Source& source, const ImportedScene& imported,
                            const ImportedMaterial& material) {
    const std::string_view image = embedded_image(imported, material);
    return image.empty() ? file_may_have_alpha(source, material.texture) : may_have_alpha(image);
}

void load_materials(Source& source, const ImportedScene& imported, Appearance& looks) {
    TextureLoader textures(source, looks.textures);
    std::map<std::int32_t, std::int32_t> embedded;
    std::vector<bool> is_used(imported.materials.size());
    for (const std::int32_t material : looks.triangle_materials) {
        if (material >= 0) is_used[material] = true;
    }
    const auto wrap = [](std::uint8_t code) {
        return std::min(static_cast<Wrap>(code), Wrap::clamp);
    };
    for (const ImportedMaterial& its : imported.materials) {
        const bool has_texture = is_used[looks.materials.size()] && !its.texture.empty();
        Material& material = looks.materials.emplace_back(
            Material{its.color, -1, wrap(its.wraps[0]), wrap(its.wraps[1])});
        for (float& part : material.color) part = linear_from_srgb(part);
        if (!has_texture) continue;
        const bool has_alpha =
            source.appearance_channels().alpha && texture_may_have_alpha(source, imported, its);
        if (!has_alpha && !source.wants_color()) continue;
        if (const std::string_view image = embedded_image(imported, its); image.empty()) {
            material.texture = textures.from_file(source, its.texture);
        } else {
            const auto [entry, is_new] = embedded.try_emplace(its.embedded);
            if (is_new) entry->second = textures.from_bytes(image, its.texture);
            material.texture = entry->second;
        }
        if (has_alpha) imply_mask(material, {material.texture, material.wrap_u, material.wrap_v});
    }
}

/// The quarter or half turn that takes the direction of an axis to +y.
Transform upright(const Vec3& up) {
    const Vec3 across = up[0] != 0 ? Vec3{0, 0, 1} : Vec3{1, 0, 0};
    const Vec3 third = cross(across, up);
    return (up[0] != 0 ? Transform{{scaled(third, -1), up, across}}
                       : Transform{{across, up, third}})
        .inverse();
}

void set_frame(Source& source, const ImportedScene& imported, Mesh& mesh) {
    if (std::isnormal(imported.millimetres_per_unit) && imported.millimetres_per_unit > 0) {
        mesh.frame.millimetres_per_unit = imported.millimetres_per_unit;
    }
    const Vec3& up = imported.up;
    mesh.frame.up = up == Vec3{0, 0, 1} ? UpAxis::z : UpAxis::y;
    const bool is_an_axis = std::ranges::count(up, 0) == 2 && dot(up, up) == 1;
    if (mesh.frame.up == UpAxis::z || up == Vec3{0, 1, 0} || !is_an_axis) return;
    transform_mesh(mesh, upright(up));
    source.warn("unusual_up_axis",
                "the file's up axis is neither y nor z, so the mesh was turned to have y up");
}

}  // namespace

Paths side_files_of(const Source& source, const ImportedScene& imported) {
    Paths found;
    for (const std::string& name : imported.named_files) {
        if (auto file = find_side_file(source, name)) found.push_back(std::move(*file));
    }
    return found;
}

Mesh mesh_of_scene(Source& source, const ImportedScene& imported) {
    // A batch wants them, and would otherwise read the file again.
    if (source.listings != nullptr) source.references = side_files_of(source, imported);
    const auto has_alpha = [&](const ImportedMaterial& material) {
        return texture_may_have_alpha(source, imported, material);
    };
    if (source.asks_for_cut_outs() && std::ranges::any_of(imported.materials, has_alpha))
        source.load_alpha();
    Mesh mesh = flatten(source, scene_of(source, imported));
    if (source.wants_appearance()) load_materials(source, imported, mesh.appearance);
    if (source.labels_by(LabelBy::material)) {
        mesh.parts.names = {""};
        for (const ImportedMaterial& material : imported.materials)
            mesh.parts.names.push_back(material.name);
    }
    set_frame(source, imported, mesh);
    return mesh;
}

}  // namespace voxelize::reading
