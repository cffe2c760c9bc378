// FBX 7: its meshes and materials, as an imported scene. assimp has no hidden nodes, inherited
// scales or doubles, and its skins differ between versions.
#include <fmt/format.h>

#include <cfloat>

#include "mesh/move.hpp"
#include "read/fbx/fbx_deformers.hpp"
#include "read/formats.hpp"
#include "read/imported.hpp"
#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

float as_float(double number) {
    return static_cast<float>(std::abs(number) < FLT_MAX ? number : 0);
}

/// Values that a geometry has for its corners, its points or its faces.
class Layer {
public:
    Layer(const FbxTree& tree, const FbxRecord& element, const char* values, const char* indices,
          std::size_t width)
        : mapping_(element["MappingInformationType"].value().text),
          values_(tree.numbers(element[values])),
          indices_(element["ReferenceInformationType"].value().text != "Direct"
                       ? tree.numbers(element[indices])
                       : std::vector<double>()),
          width_(width) {}

    [[nodiscard]] bool empty() const { return values_.empty(); }

    /// Null if it has none there.
    [[nodiscard]] const double* at(std::size_t corner, std::size_t point, std::size_t face) const {
        const std::size_t own = mapping_ == "ByPolygonVertex"    ? corner
                                : mapping_.starts_with("ByVert") ? point
                                : mapping_ == "ByPolygon"        ? face
                                                                 : 0;
        const double index = indices_.empty()        ? static_cast<double>(own)
                             : own < indices_.size() ? indices_[own]
                                                     : -1;
        return is_index(index, values_.size() / width_)
                   ? &values_[static_cast<std::size_t>(index) * width_]
                   : nullptr;
    }

private:
    std::string_view mapping_;
    std::vector<double> values_, indices_;
    std::size_t width_;
};

const FbxObject* color_texture_of(const FbxObject& material) {
    for (const std::string_view name :
         {"Maya|baseColor", "Maya|TEX_color_map", "3dsMax|Parameters|base_color_map",
          "3dsMax|main|base_color_map", "DiffuseColor"}) {
        const auto link = std::ranges::find(material.sources, name, &FbxObject::Link::property);
        if (link == material.sources.end()) continue;
        if (link->object->record.name == "Texture") return link->object;
        if (const auto layers = link->object->sources_of("Texture"); !layers.empty())
            return layers.front();
    }
    return nullptr;
}

std::string_view file_of(const FbxObject& object) {
    for (const std::string_view name : {"RelativeFilename", "FileName", "Filename"}) {
        if (const std::string_view file = object.record[name].value().text; !file.empty())
            return file;
    }
    return {};
}

class FbxReader {
public:
    explicit FbxReader(Source& source) : objects_(source), tree_(objects_.tree) {
        for (const auto& [id, object] : objects_.all) {
            if (object.record.name != "Texture" && object.record.name != "Video") continue;
            scene_.named_files.emplace_back(file_of(object));
            if (!object.record["Content"].value().text.empty())
                contents_[file_of(object)] = &object.record["Content"];
        }
    }

    [[nodiscard]] const ImportedScene& without_meshes() const { return scene_; }

    ImportedScene read() && {
        const FbxObject settings{tree_.root()["GlobalSettings"]};
        const double axis = settings.number("UpAxis", 1);
        scene_.up = scaled(world_axes.at(is_index(axis, 3) ? static_cast<std::size_t>(axis) : 1),
                           settings.number("UpAxisSign", 1));
        scene_.millimetres_per_unit = 10 * settings.number("UnitScaleFactor", 1);
        for (const FbxObject* model : objects_.visible_models()) {
            for (const FbxObject* geometry : model->sources_of("Geometry", "Mesh"))
                add_object(*model, *geometry);
            for (const char* kind : {"NurbsSurface", "TrimNurbsSurface"}) {
                if (!model->sources_of("Geometry", kind).empty())
                    objects_.source.warn("free_form",
                                         "NURBS surfaces are ignored; export them as polygons");
            }
        }
        return std::move(scene_);
    }

private:
    using Materials = std::vector<const FbxObject*>;

    void add_object(const FbxObject& model, const FbxObject& geometry) {
        objects_.source.report(0);
        const Materials materials = model.sources_of("Material");
        const std::vector<const FbxObject*> skins = geometry.sources_of("Deformer", "Skin");
        const Transform world = objects_.world_of(model) * FbxObjects::geometric_of(model);
        const auto [known, is_new] =
            meshes_.try_emplace({&geometry, materials, skins.empty() ? nullptr : &model});
        // The scene turns the faces of a mirrored object round, so a skinned one is given back its
        // mirror.
        const Transform placing =
            skins.empty() ? world : scaling({world.mirrors() ? -1.0 : 1.0, 1, 1});
        if (is_new) {
            const std::vector<double> numbers = tree_.numbers(geometry.record["Vertices"]);
            std::vector<Vec3> points(numbers.size() / 3);
            for (std::size_t i = 0; i < 3 * points.size(); ++i) points[i / 3][i % 3] = numbers[i];
            apply_blend_shapes(objects_, geometry, points);
            if (!skins.empty()) {
                apply_skin(objects_, model, *skins[0], points);
                for (Vec3& point : points) point = placing.point(point);
            }
            known->second = add_meshes(geometry.record, points, materials);
        }
        scene_.objects.push_back({tree_.name_of(model.record), placing, known->second});
    }

    /// The faces of one material.
    struct Piece {
        ImportedMesh mesh{};
        std::optional<Layer> uvs{};
        Transform uv_transform{};
        std::vector<std::uint32_t> vertices{};  ///< By point, from 1, if corners can share them.
    };

    Piece piece_of(const FbxRecord& geometry, const FbxObject* material) {
        Piece piece{{.material = material != nullptr ? material_index(*material) : UINT32_MAX}};
        const FbxObject* const texture =
            material != nullptr ? color_texture_of(*material) : nullptr;
        if (texture == nullptr || !geometry["LayerElementUV"]) return piece;
        const FbxRecord* const wanted = texture->property("UVSet");
        const auto named = std::ranges::find_if(geometry.children, [&](const FbxRecord& each) {
            return wanted != nullptr && each.name == "LayerElementUV" &&
                   each["Name"].value().text == wanted->value(4).text;
        });
        piece.uvs.emplace(tree_,
                          named != geometry.children.end() ? *named : geometry["LayerElementUV"],
                          "UV", "UVIndex", 2);
        piece.uv_transform =
            rotation(2, texture->vector("Rotation")[2]) * scaling(texture->vector("Scaling", 1));
        piece.uv_transform.offset = texture->vector("Translation");
        return piece;
    }

    std::vector<std::uint32_t> add_meshes(const FbxRecord& geometry,
                                          const std::vector<Vec3>& points,
                                          const Materials& materials) {
        Source& source = objects_.source;
        const std::vector<double> corners = tree_.numbers(geometry["PolygonVertexIndex"]);
        source.require_memory(100 * corners.size(), "a mesh");
        const Layer slots(tree_, geometry["LayerElementMaterial"], "Materials", "", 1);
        const Layer colors(tree_, geometry[source.wants_color() ? "LayerElementColor" : ""],
                           "Colors", "ColorIndex", 4);
        std::map<std::size_t, Piece> pieces;
        for (std::size_t begin = 0, end = 0, face = 0; begin < corners.size();
             begin = end, ++face) {
            // A face's last index is stored as its complement.
            while (corners[end] >= 0 && end + 1 < corners.size()) ++end;
            ++end;
            const double* const stated = slots.at(begin, 0, face);
            const std::size_t slot = stated != nullptr && is_index(*stated, materials.size())
                                         ? static_cast<std::size_t>(*stated)
                                         : 0;
            if (!pieces.contains(slot)) {
                source.require_memory(4 * points.size(), "a mesh");
                pieces[slot] = piece_of(geometry, materials.empty() ? nullptr : materials[slot]);
                pieces[slot].vertices.resize(pieces[slot].uvs || !colors.empty() ? 0
                                                                                 : points.size());
            }
            Piece& piece = pieces[slot];
            piece.mesh.face_sizes.push_back(static_cast<std::uint32_t>(end - begin));
            for (std::size_t corner = begin; corner < end; ++corner) {
                const double index = corners[corner] < 0 ? -corners[corner] - 1 : corners[corner];
                if (!is_index(index, points.size()))
                    source.fail(fmt::format("{}; {}", index_out_of_range(index, points.size()),
                                            advice_if_wrong));
                const auto point = static_cast<std::size_t>(index);
                if (!add_corner(piece, point, points[point])) continue;
                if (piece.uvs) add_uv(piece, piece.uvs->at(corner, point, face));
                const double* const color = colors.at(corner, point, face);
                for (std::size_t i = 0; i < 3 && !colors.empty(); ++i)
                    piece.mesh.colors.push_back(color != nullptr ? as_float(color[i]) : 1);
            }
        }
        std::vector<std::uint32_t> added;
        for (auto& [slot, piece] : pieces) {
            added.push_back(static_cast<std::uint32_t>(scene_.meshes.size()));
            scene_.meshes.push_back(std::move(piece.mesh));
        }
        return added;
    }

    /// Whether it got a new vertex.
    static bool add_corner(Piece& piece, std::size_t point, const Vec3& position) {
        std::vector<double>& positions = piece.mesh.positions;
        std::uint32_t unshared = 0;
        std::uint32_t& vertex = piece.vertices.empty() ? unshared : piece.vertices[point];
        const bool is_new = vertex == 0;
        if (is_new) {
            positions.insert(positions.end(), position.begin(), position.end());
            vertex = static_cast<std::uint32_t>(positions.size() / 3);
        }
        piece.mesh.corners.push_back(vertex - 1);
        return is_new;
    }

    static void add_uv(Piece& piece, const double* uv) {
        const Vec3 moved = piece.uv_transform.point(uv != nullptr ? Vec3{uv[0], uv[1], 0} : Vec3{});
        piece.mesh.uvs.insert(piece.mesh.uvs.end(), {as_float(moved[0]), as_float(moved[1])});
    }

    std::uint32_t material_index(const FbxObject& object) {
        const auto [known, is_new] = materials_.try_emplace(&object, scene_.materials.size());
        if (!is_new) return known->second;
        ImportedMaterial& material = scene_.materials.emplace_back();
        material.name = tree_.name_of(object.record);
        const FbxObject* const texture = color_texture_of(object);
        if (texture == nullptr || file_of(*texture).empty()) {
            const Vec3 color =
                object.property("Maya|baseColor") != nullptr
                    ? object.vector("Maya|baseColor")
                    : scaled(object.vector("DiffuseColor", 1), object.number("DiffuseFactor", 1));
            std::ranges::transform(color, material.color.begin(), as_float);
            return known->second;
        }
        material.texture = file_of(*texture);
        const auto wrap = [&](const char* name) {
            return static_cast<std::uint8_t>(texture->number(name, 0) == 0 ? Wrap::repeat
                                                                           : Wrap::clamp);
        };
        material.wraps = {wrap("WrapModeU"), wrap("WrapModeV")};
        const std::vector<const FbxObject*> videos = texture->sources_of("Video");
        if (const auto content = contents_.find(file_of(videos.empty() ? *texture : *videos[0]));
            content != contents_.end()) {
            const auto [image, is_first] =
                images_.try_emplace(content->second, scene_.images.size());
            if (is_first) scene_.images.push_back(tree_.bytes(*content->second));
            material.embedded = image->second;
        }
        return known->second;
    }

    FbxObjects objects_;
    const FbxTree& tree_;
    ImportedScene scene_{};
    std::map<std::tuple<const FbxObject*, Materials, const FbxObject*>, std::vector<std::uint32_t>>
        meshes_;
    std::map<const FbxObject*, std::uint32_t> materials_;
    std::map<std::string_view, const FbxRecord*> contents_;
    std::map<const FbxRecord*, std::int32_t> images_;
};

}  // namespace

bool is_binary_fbx(const Opening& opening) {
    return opening.bytes.starts_with("Kaydara FBX Binary") && !is_named_stl(opening);
}

bool is_text_fbx(const Opening& opening) {
    return trimmed(opening.text).starts_with("; fbx") ||
           opening.text.find("fbxheaderextension:") != std::string::npos;
}

Mesh read_fbx(Source& source) { return mesh_of_scene(source, FbxReader(source).read()); }

void fbx_references(Source& source, Paths& found) {
    found = side_files_of(source, FbxReader(source).without_meshes());
}

}  // namespace voxelize::reading
