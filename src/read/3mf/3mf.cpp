// The 3D Manufacturing Format: its build items, with their objects and components.
#include <fmt/format.h>

#include "mesh/cut/shells.hpp"
#include "mesh/subset.hpp"
#include "read/3mf/3mf_properties.hpp"
#include "read/3mf/3mf_slicers.hpp"
#include "read/formats.hpp"
#include "read/scanner.hpp"
#include "read/scene.hpp"

namespace voxelize::reading {
namespace {

std::string root_model_name(const Package& package) {
    constexpr std::string_view relationships = "_rels/.rels";
    constexpr std::string_view usual_name = "3D/3dmodel.model";
    if (package.has(relationships)) {
        const XmlPart xml(package, relationships);
        for (const pugi::xml_node each : xml.root()) {
            if (attribute_of(each, "Type").ends_with("/3dmodel")) {
                return std::string(attribute_of(each, "Target"));
            }
        }
    }
    if (package.has(usual_name)) return std::string(usual_name);
    if (package.has_extension(".usd .usda .usdc"))
        package.source().fail(*foreign_by_extension(".usdz"));
    package.source().fail(
        "this is a ZIP archive with no 3MF model in it; unpack it, and name the mesh file inside");
}

/// Any other required extension may change the shape, or hide it.
void check_extensions(const Source& source, const Model3mf& model) {
    const pugi::xml_node root = model.xml.root();
    for (const std::string_view prefix : words_of(attribute_of(root, "requiredextensions"))) {
        const std::string_view space =
            root.attribute(fmt::format("xmlns:{}", prefix).c_str()).value();
        const auto in_space = [&](std::string_view part) { return space.find(part) != space.npos; };
        if (in_space("/production/") || in_space("/material/") || in_space("/core/") ||
            in_space("/trianglesets/")) {
            continue;
        }
        source.fail(
            fmt::format("the file requires the 3MF extension {}, which is not supported; "
                        "export the model as plain meshes",
                        quote(space.empty() ? prefix : space)));
    }
}

/// A model that states no unit is in millimetres.
double millimetres_per_unit(const Model3mf& model) {
    const std::map<std::string_view, double> units{{"micron", 0.001},  {"millimeter", 1},
                                                   {"centimeter", 10}, {"inch", 25.4},
                                                   {"foot", 304.8},    {"meter", 1000}};
    const auto found = units.find(attribute_of(model.xml.root(), "unit"));
    return found == units.end() ? 1 : found->second;
}

std::size_t count_children(pugi::xml_node parent) {
    return std::distance(parent.begin(), parent.end());
}

/// The positive fill rule differs from the others only where a shell is inside out.
Mesh with_fill_rule(Mesh mesh) {
    if (cutting::may_have_inverted_shell(mesh)) {
        mesh.cut_bodies.push_back({0, static_cast<std::uint32_t>(mesh.triangle_count())});
    }
    return mesh;
}

class Reader3mf {
public:
    explicit Reader3mf(Source& source)
        : source_(source), package_(source), properties_(package_), slicer_(package_) {}

    Mesh read() {
        const Model3mf& root = model_named(root_model_name(package_));
        root_ = &root;
        for (const pugi::xml_node item : child_named(root.xml.root(), "build")) {
            if (is_named(item, "item")) scene_.roots.push_back(child_for(root, item));
        }
        if (scene_.roots.empty()) {
            source_.fail(
                "the 3MF has no build items, and so no triangles; place an object on the plate");
        }
        // Each object may add more, and they may form a cycle, so this is no place to recurse.
        for (std::size_t i = 0; i < objects_.size(); ++i) fill_node(i);

        Mesh mesh = flatten(source_, std::move(scene_));
        mesh.frame = {.millimetres_per_unit = millimetres_per_unit(root)};
        mesh.appearance.materials = std::move(properties_.appearance.materials);
        mesh.appearance.textures = std::move(properties_.appearance.textures);
        if (source_.labels_by(LabelBy::material))
            mesh.parts.names = std::move(properties_.part_names);
        return mesh;
    }

private:
    struct Object {
        const Model3mf* model = nullptr;  ///< Null for a node that is only part of an object.
        pugi::xml_node element{};
    };

    const Model3mf& model_named(std::string_view name) {
        const auto [entry, is_new] = models_.try_emplace(Package::key_of(name), package_, name);
        if (is_new) check_extensions(source_, entry->second);
        return entry->second;
    }

    /// `reference` is a build item or a component.
    Scene::Child child_for(const Model3mf& from, pugi::xml_node reference) {
        const std::string_view path = attribute_of(reference, "path");
        const Model3mf& model = path.empty() ? from : model_named(path);
        const std::uint64_t id = from.xml.whole(reference, "objectid");
        const auto object = model.objects.find(id);
        if (object == model.objects.end()) {
            from.xml.fail(reference, fmt::format("object {} does not exist", id));
        }
        const auto [node, is_new] = nodes_.try_emplace(object->second, objects_.size());
        if (is_new) {
            const std::string_view name = attribute_of(object->second, "name");
            objects_.push_back({&model, object->second});
            scene_.nodes.push_back(
                {.name = name.empty() ? fmt::format("object {}", id) : std::string(name)});
        }

        Transform transform;
        if (const std::vector<double> m = from.xml.numbers(reference, "transform"); !m.empty()) {
            if (m.size() != 12) from.xml.fail(reference, "'transform' must be 12 numbers");
            transform = {{{{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}}},
                         {m[9], m[10], m[11]}};
        }
        if (!path.empty()) {
            const double scale = millimetres_per_unit(model) / millimetres_per_unit(from);
            for (Vec3& axis : transform.axes) axis = scaled(axis, scale);
        }
        return {node->second, transform};
    }

    void fill_node(std::size_t index) {
        const Object object = objects_[index];
        if (object.model == nullptr) return;
        const bool is_in_root = object.model == root_;
        const std::uint64_t id = object.model->xml.whole(object.element, "id");
        for (const pugi::xml_node component : child_named(object.element, "components")) {
            if (!is_named(component, "component")) continue;
            const std::uint64_t part = object.model->xml.whole(component, "objectid");
            const PartRole role = is_in_root ? slicer_.next_role(id, part) : PartRole::solid;
            if (role == PartRole::helper) continue;
            Scene::Child child = child_for(*object.model, component);
            child.is_negative = role == PartRole::negative;
            scene_.nodes[index].children.push_back(child);
        }
        const pugi::xml_node mesh = child_named(object.element, "mesh");
        if (child_named(mesh, "beamlattice")) source_.warn_of_points_and_lines();
        if (is_in_root && mesh && !slicer_.ranges_of(id).empty()) {
            return add_volumes(index, load_mesh(object, mesh), slicer_.ranges_of(id));
        }
        scene_.nodes[index].shape = scene_.shapes.size();
        scene_.shapes.push_back(
            {count_children(child_named(mesh, "vertices")),
             count_children(child_named(mesh, "triangles")),
             [this, object, mesh] { return with_fill_rule(load_mesh(object, mesh)); }});
    }

    /// The solid triangles stay with the node, and each negative range becomes a child of it.
    void add_volumes(std::size_t index, const Mesh& whole, std::span<const TriangleRange> ranges) {
        const auto add_shape = [&](std::span<const std::uint32_t> triangles) {
            Mesh part = with_fill_rule(some_triangles(whole, triangles));
            scene_.shapes.push_back(
                {part.vertex_count(), part.triangle_count(),
                 [part = std::move(part)]() mutable { return std::move(part); }});
            return scene_.shapes.size() - 1;
        };
        std::vector<bool> is_taken(whole.triangle_count());
        for (const auto& [first, count, role] : ranges) {
            std::vector<std::uint32_t> triangles;
            for (std::uint64_t triangle = first; triangle < first + count; ++triangle) {
                if (triangle >= is_taken.size() || is_taken[triangle]) {
                    source_.fail(fmt::format(
                        "the slicer's parts of {} overlap, or go past its triangles; {}",
                        quote(scene_.nodes[index].name), advice_if_wrong));
                }
                is_taken[triangle] = true;
                triangles.push_back(static_cast<std::uint32_t>(triangle));
            }
            if (role != PartRole::negative) continue;
            scene_.nodes[index].children.push_back({scene_.nodes.size(), {}, true});
            scene_.nodes.push_back({.shape = add_shape(triangles)});
            objects_.emplace_back();
        }
        std::vector<std::uint32_t> solid;
        for (std::uint32_t triangle = 0; triangle < is_taken.size(); ++triangle) {
            if (!is_taken[triangle]) solid.push_back(triangle);
        }
        scene_.nodes[index].shape = add_shape(solid);
    }

    Mesh load_mesh(const Object& object, pugi::xml_node element) {
        const XmlPart& xml = object.model->xml;
        Mesh mesh;
        for (const pugi::xml_node vertex : child_named(element, "vertices")) {
            if (!is_named(vertex, "vertex")) continue;
            for (const char* axis : {"x", "y", "z"})
                mesh.positions.push_back(xml.number(vertex, axis));
        }
        for (const pugi::xml_node triangle : child_named(element, "triangles")) {
            if (!is_named(triangle, "triangle")) continue;
            for (const char* corner : {"v1", "v2", "v3"}) {
                const std::uint64_t index = xml.whole(triangle, corner);
                if (index >= mesh.vertex_count()) {
                    xml.fail(triangle,
                             index_out_of_range(static_cast<double>(index), mesh.vertex_count()));
                }
                mesh.indices.push_back(static_cast<std::uint32_t>(index));
            }
            if (source_.wants_materials())
                properties_.paint(*object.model, object.element, triangle, mesh);
        }
        complete_arrays(mesh);
        return mesh;
    }

    Source& source_;
    Package package_;
    Properties3mf properties_;
    SlicerParts slicer_;
    const Model3mf* root_ = nullptr;
    std::map<std::string, Model3mf> models_;
    std::map<pugi::xml_node, std::size_t> nodes_;
    std::vector<Object> objects_;  ///< One for each of the scene's nodes.
    Scene scene_;
};

}  // namespace

bool is_3mf(const Opening& opening) { return opening.bytes.starts_with("PK\x03\x04"); }

Mesh read_3mf(Source& source) { return Reader3mf(source).read(); }

}  // namespace voxelize::reading
