// glTF 2.0, as JSON or in the GLB container: the file, its extensions and its nodes.
#include <fmt/format.h>

#include "read/formats.hpp"
#include "read/gltf/gltf_mesh.hpp"
#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

Transform transform_of(const std::array<double, 16>& m) {
    return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}}, {m[12], m[13], m[14]}};
}

Transform transform_of(const Vec3& translation, const std::array<double, 4>& rotation,
                       const Vec3& scale) {
    // Dividing by the squared length forgives a quaternion that was rounded.
    const auto [x, y, z, w] = rotation;
    const double length = x * x + y * y + z * z + w * w;
    const double s = length > 0 ? 2 / length : 0;
    return {{scaled({1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)}, scale[0]),
             scaled({s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)}, scale[1]),
             scaled({s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}, scale[2])},
            translation};
}

Transform transform_of(const Json& node) {
    if (const Json matrix = node["matrix"]) return transform_of(matrix.numbers<16>({}));
    return transform_of(node["translation"].numbers<3>({0, 0, 0}),
                        node["rotation"].numbers<4>({0, 0, 0, 1}),
                        node["scale"].numbers<3>({1, 1, 1}));
}

/// An accessor's element, or `fallback` if there is no accessor.
template <std::size_t size>
std::array<double, size> element_of(const Accessor* accessor, std::size_t index,
                                    std::array<double, size> fallback) {
    for (std::size_t i = 0; accessor != nullptr && i < size; ++i)
        fallback[i] = (*accessor)(index, i);
    return fallback;
}

void check_version_and_extensions(const Source& source, const Json& root) {
    if (!root["asset"] && !root["meshes"]) {
        source.fail("this is JSON, but not glTF; export the model as glTF or STL");
    }
    if (const std::string_view version = root["asset"]["version"].text("2.0");
        !version.starts_with('2')) {
        source.fail(fmt::format("glTF version {} is not supported; export the model as glTF 2.0",
                                quote(version)));
    }
    constexpr std::array<std::string_view, 7> understood{"KHR_draco_mesh_compression",
                                                         "EXT_meshopt_compression",
                                                         "KHR_meshopt_compression",
                                                         "KHR_mesh_quantization",
                                                         "EXT_mesh_gpu_instancing",
                                                         "KHR_node_visibility",
                                                         "CESIUM_RTC"};
    constexpr std::array<std::string_view, 12> not_geometry{
        "_materials_", "_texture_",      "_lights_",       "_xmp",
        "_animation_", "_audio",         "_technique",     "_metadata",
        "_features",   "_interactivity", "_selectability", "_hoverability"};
    for (const Json& extension : root["extensionsRequired"].items()) {
        const std::string_view name = extension.text();
        const auto in_name = [&](std::string_view part) { return name.find(part) != name.npos; };
        const bool harmless =
            std::ranges::any_of(not_geometry, in_name) && !in_name("displacement");
        if (harmless || std::ranges::count(understood, name) > 0) continue;
        source.fail(
            fmt::format("the file requires the glTF extension {}, which is not supported; "
                        "export the model without it",
                        quote(name)));
    }
}

class GltfReader {
public:
    GltfReader(Source& source, const Json& root, std::optional<std::string_view> binary_chunk)
        : source_(source),
          root_(root),
          nodes_(root["nodes"]),
          data_(source, root, binary_chunk),
          materials_(data_, appearance_),
          parents_(nodes_.size()) {}

    Mesh read() {
        for (const Json& node : nodes_.items()) locals_.push_back(transform_of(node));
        for (std::size_t i = 0; i < nodes_.size(); ++i) add_node(i);
        add_roots();
        // The centre of a city's tile is in the Earth's axes, with z up.
        const auto [x, y, z] = root_.extension("CESIUM_RTC")["center"].numbers<3>({0, 0, 0});
        for (Scene::Child& root : scene_.roots)
            root.transform.offset = sum(root.transform.offset, {x, z, -y});
        Mesh mesh = flatten(source_, std::move(scene_));
        mesh.appearance.materials = std::move(appearance_.materials);
        mesh.appearance.textures = std::move(appearance_.textures);
        if (source_.labels_by(LabelBy::material)) {
            mesh.parts.names.emplace_back();
            for (const Json& material : root_["materials"].items()) {
                mesh.parts.names.push_back(
                    gltf_name(material, "material", mesh.parts.names.size() - 1));
            }
        }
        return mesh;
    }

private:
    void add_node(std::size_t index) {
        const Json json = nodes_.at(index);
        Scene::Node node{.name = gltf_name(json, "node", index)};
        const bool visible = json.extension("KHR_node_visibility")["visible"].flag(true);
        for (const Json& item : json["children"].items()) {
            const std::size_t child = item.index_into(nodes_);
            parents_[child] = index;
            if (visible) node.children.push_back({child, locals_[child]});
        }
        if (const Json mesh = json["mesh"]; mesh && visible) {
            const Json mesh_json = mesh.item_of(root_["meshes"]);
            if (json["name"].text("").empty() && !mesh_json["name"].text("").empty()) {
                node.name = mesh_json["name"].text();
            }
            node.shape_is_placed = json["skin"] && has_joints(mesh_json);
            node.shape = posed_shape(mesh.whole(), json, node.shape_is_placed);
            add_instances(json.extension("EXT_mesh_gpu_instancing")["attributes"], node);
        }
        scene_.nodes.push_back(std::move(node));
    }

    static bool has_joints(const Json& mesh) {
        return mesh["primitives"].size() > 0 && mesh["primitives"].at(0)["attributes"]["JOINTS_0"];
    }

    /// Nodes share a mesh's shape, unless they pose it themselves.
    std::size_t posed_shape(std::size_t mesh, const Json& node, bool skinned) {
        const std::size_t plain = plain_shape(mesh);
        if (!skinned && !node["weights"]) return plain;
        Scene::Shape posed = scene_.shapes[plain];
        posed.load = [this, node, skinned, json = root_["meshes"].at(mesh)] {
            const GltfPose pose{node["weights"] ? node["weights"] : json["weights"],
                                skinned ? joints_of(node["skin"]) : std::span<const Transform>()};
            return load_gltf_mesh(data_, materials_, json, pose);
        };
        scene_.shapes.push_back(std::move(posed));
        return scene_.shapes.size() - 1;
    }

    std::size_t plain_shape(std::size_t mesh) {
        const auto [entry, is_new] = plain_shapes_.try_emplace(mesh, scene_.shapes.size());
        if (is_new) {
            const Json json = root_["meshes"].at(mesh);
            scene_.shapes.push_back(measure_gltf_mesh(data_, json));
            scene_.shapes.back().load = [this, json] {
                return load_gltf_mesh(data_, materials_, json, {json["weights"], {}});
            };
        }
        return entry->second;
    }

    void add_instances(const Json& attributes, Scene::Node& node) {
        std::optional<std::size_t> count;
        const auto accessor = [&](std::string_view name,
                                  std::size_t components) -> const Accessor* {
            if (!attributes[name]) return nullptr;
            const Accessor& found = data_.accessor(attributes[name], components);
            if (count && *count != found.count) attributes.fail("have different counts");
            count = found.count;
            return &found;
        };
        const Accessor* const translations = accessor("TRANSLATION", 3);
        const Accessor* const rotations = accessor("ROTATION", 4);
        const Accessor* const scales = accessor("SCALE", 3);
        if (!count) return;
        node.instances = *count;
        node.instance = [=](std::size_t i) {
            return transform_of(element_of<3>(translations, i, {0, 0, 0}),
                                element_of<4>(rotations, i, {0, 0, 0, 1}),
                                element_of<3>(scales, i, {1, 1, 1}));
        };
    }

    std::span<const Transform> joints_of(const Json& index) {
        const Json skin = index.item_of(root_["skins"]);
        const auto [entry, is_new] = skins_.try_emplace(index.whole());
        if (!is_new) return entry->second;
        const std::vector<Json> joints = skin["joints"].items();
        const Json matrices = skin["inverseBindMatrices"];
        const Accessor* const inverses =
            matrices ? &data_.accessor(matrices, 16, joints.size()) : nullptr;
        for (std::size_t i = 0; i < joints.size(); ++i) {
            Transform world =
                inverses ? transform_of(element_of<16>(inverses, i, {})) : Transform{};
            std::optional<std::size_t> node = joints[i].index_into(nodes_);
            for (std::size_t depth = 1; node; node = parents_[*node], ++depth) {
                if (depth > deepest_nesting) refuse_nesting(source_, "the skeleton");
                world = locals_[*node] * world;
            }
            entry->second.push_back(world);
        }
        return entry->second;
    }

    /// The default scene, else the first, else every node without a parent, else every mesh.
    void add_roots() {
        const Json scenes = root_["scenes"];
        if (scenes.size() > 0) {
            const Json scene = root_["scene"] ? root_["scene"].item_of(scenes) : scenes.at(0);
            for (const Json& item : scene["nodes"].items()) {
                const std::size_t node = item.index_into(nodes_);
                scene_.roots.push_back({node, locals_[node]});
            }
            return;
        }
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            if (!parents_[node]) scene_.roots.push_back({node, locals_[node]});
        }
        for (std::size_t mesh = 0; nodes_.size() == 0 && mesh < root_["meshes"].size(); ++mesh) {
            scene_.roots.push_back({mesh, {}});
            scene_.nodes.push_back({.name = gltf_name(root_["meshes"].at(mesh), "mesh", mesh),
                                    .shape = plain_shape(mesh)});
        }
    }

    Source& source_;
    Json root_;
    Json nodes_;
    GltfData data_;
    Appearance appearance_;
    GltfMaterials materials_;
    Scene scene_;
    std::vector<Transform> locals_;
    std::vector<std::optional<std::size_t>> parents_;
    std::map<std::size_t, std::size_t> plain_shapes_;
    std::map<std::size_t, std::vector<Transform>> skins_;
};

Mesh read_document(Source& source, std::string_view json,
                   std::optional<std::string_view> binary_chunk) {
    const JsonDocument document(source, json.substr(0, json.find_last_not_of('\0') + 1));
    check_version_and_extensions(source, document.root());
    if (source.asks_for_cut_outs() && has_alpha_modes(document.root())) source.load_alpha();
    Mesh mesh = GltfReader(source, document.root(), binary_chunk).read();
    mesh.frame.millimetres_per_unit = 1000;
    return mesh;
}

/// The next `size` bytes of `rest`, which then starts after them.
std::string_view take(const Source& source, std::string_view& rest, std::uint64_t size,
                      std::string_view what) {
    if (size > rest.size()) {
        source.fail_at_byte(rest.data() + rest.size(),
                            fmt::format("the file is cut short: {} has {} of its {} bytes; {}",
                                        what, rest.size(), size, advice_if_cut));
    }
    rest.remove_prefix(size);
    return {rest.data() - size, size};
}

}  // namespace

bool is_glb(const Opening& opening) {
    const std::string_view bytes = opening.bytes;
    return bytes.size() >= 8 && bytes.starts_with("glTF") && load<std::uint32_t>(&bytes[4]) < 256;
}

bool is_gltf(const Opening& opening) { return opening.first_word.starts_with('{'); }

Mesh read_gltf(Source& source) {
    return read_document(source, without_padding(source.contents), {});
}

Mesh read_glb(Source& source) {
    std::string_view rest = source.contents;
    if (!std::string_view("glTF").starts_with(rest.substr(0, 4))) {
        source.fail(
            fmt::format("this is not a GLB file, which starts with 'glTF'; {}", advice_if_cut));
    }
    const std::string_view header = take(source, rest, 12, "the GLB header");
    if (const auto version = load<std::uint32_t>(&header[4]); version != 2) {
        source.fail(
            fmt::format("GLB version {} is not supported; export the model as glTF 2.0", version));
    }
    std::string_view whole = source.contents;
    take(source, whole, load<std::uint32_t>(&header[8]), "the GLB");

    std::optional<std::string_view> json;
    std::optional<std::string_view> binary;
    while (!json || (!binary && rest.size() >= whole.size() + 8)) {
        const std::string_view chunk = take(source, rest, 8, "a chunk's header");
        const std::string_view data =
            take(source, rest, load<std::uint32_t>(&chunk.front()), "a chunk");
        if (chunk.substr(4) == "JSON") json = data;
        if (chunk.substr(4, 3) == "BIN") binary = data;
        // A chunk's length should count its padding, but does not always.
        const std::size_t padding = -data.size() % 4;
        if (rest.size() >= padding + 8 && rest.substr(padding + 4, 3) == "BIN")
            rest.remove_prefix(padding);
    }
    return read_document(source, *json, binary);
}

}  // namespace voxelize::reading
