#include "read/assimp/importer_scene.hpp"

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <charconv>
#include <map>
#include <span>

namespace voxelize::reading {
namespace {

Vec3 to_vec3(const aiVector3D& v) { return {v.x, v.y, v.z}; }

Transform transform_of(const aiMatrix4x4& m) {
    return {{{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}}}, {m.a4, m.b4, m.c4}};
}

/// The number that the file spelled, such as 0.01, which a float only comes near.
double as_spelled(float number) {
    std::array<char, 32> text{};
    double spelled = number;
    std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), number).ptr, spelled);
    return spelled;
}

/// assimp may put a change of unit and up axis in the root, which has no transform in the file.
void find_frame(const aiScene& scene, const std::string& format, ImportedScene& out) {
    out.up = {0, 0, 1};
    if (format == "dae") {
        const aiMatrix4x4& root = scene.mRootNode->mTransformation;
        const float metres = std::abs(root.b1 + root.b2 + root.b3);
        out.millimetres_per_unit = 1000 * as_spelled(metres);
        out.up = {root.b1 / metres, root.b2 / metres, root.b3 / metres};
    }
}

std::uint8_t wrap_of(aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Wrap) return 0;
    return mode == aiTextureMapMode_Mirror ? 1 : 2;
}

/// The scene's material, and the set of UVs that its texture uses.
std::pair<ImportedMaterial, unsigned> material_of(const aiScene& scene, const aiMaterial& source) {
    ImportedMaterial material;
    aiString text;
    source.Get(AI_MATKEY_NAME, text);
    const std::string_view name = text.C_Str();
    // These stand for no material, and are grey.
    if (name == AI_DEFAULT_MATERIAL_NAME || name == "%%%DEFAULT") return {material, 0};
    material.name = name;

    unsigned uv_set = 0;
    std::array<aiTextureMapMode, 3> modes{};
    for (const aiTextureType kind : {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE}) {
        if (source.GetTexture(kind, 0, &text, nullptr, &uv_set, nullptr, nullptr, modes.data()) ==
                aiReturn_SUCCESS &&
            text.length > 0) {
            material.texture = text.C_Str();
            material.embedded = scene.GetEmbeddedTextureAndIndex(text.C_Str()).second;
            material.wraps = {wrap_of(modes[0]), wrap_of(modes[1])};
            // In these formats a texture takes the colour's place.
            return {material, uv_set};
        }
    }
    aiColor3D color(1, 1, 1);
    if (source.Get(AI_MATKEY_BASE_COLOR, color) != aiReturn_SUCCESS) {
        source.Get(AI_MATKEY_COLOR_DIFFUSE, color);
    }
    material.color = {color.r, color.g, color.b};
    return {material, 0};
}

void add_named_files(const aiMaterial& material, std::vector<std::string>& names) {
    for (const aiMaterialProperty* property :
         std::span(material.mProperties, material.mNumProperties)) {
        const std::string_view key = property->mKey.C_Str();
        aiString name;
        if (key == _AI_MATKEY_TEXTURE_BASE &&
            material.Get(property->mKey.C_Str(), property->mSemantic, property->mIndex, name) ==
                aiReturn_SUCCESS) {
            names.emplace_back(name.C_Str());
        }
    }
}

ImportedMesh mesh_of(const aiMesh& source, unsigned uv_set) {
    ImportedMesh mesh;
    mesh.material = source.mMaterialIndex;
    const aiVector3D* const uvs =
        source.mTextureCoords[source.HasTextureCoords(uv_set) ? uv_set : 0];
    const aiColor4D* const colors = source.mColors[0];
    for (unsigned i = 0; i < source.mNumVertices; ++i) {
        const aiVector3D& p = source.mVertices[i];
        mesh.positions.insert(mesh.positions.end(), {p.x, p.y, p.z});
        if (uvs != nullptr) mesh.uvs.insert(mesh.uvs.end(), {uvs[i].x, uvs[i].y});
        if (colors != nullptr) {
            mesh.colors.insert(mesh.colors.end(), {colors[i].r, colors[i].g, colors[i].b});
        }
    }
    for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
        mesh.face_sizes.push_back(face.mNumIndices);
        mesh.corners.insert(mesh.corners.end(), face.mIndices, face.mIndices + face.mNumIndices);
    }
    return mesh;
}

/// Lists the nodes that have meshes, and bends the skinned ones to their bones' stored pose.
class Placer {
public:
    Placer(const aiScene& scene, ImportedScene& out) : scene_(scene), out_(out) {}

    void place_all() {
        visit(*scene_.mRootNode, {});
        for (ImportedObject& object : out_.objects) {
            for (std::uint32_t& mesh : object.meshes) {
                if (mesh < scene_.mNumMeshes) mesh = posed(mesh, object.world);
            }
        }
    }

private:
    void visit(const aiNode& node, const Transform& world) {
        // A name that two nodes have names no bone.
        const auto [entry, is_new] = bones_.try_emplace(node.mName.C_Str(), world);
        if (!is_new && entry->second != world) entry->second.reset();
        if (node.mNumMeshes > 0) {
            out_.objects.push_back(
                {name_of(node), world, {node.mMeshes, node.mMeshes + node.mNumMeshes}});
        }
        for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
            visit(*child, world * transform_of(child->mTransformation));
        }
    }

    static std::string name_of(const aiNode& node) {
        aiString name = node.mName;
        if (!std::string_view(name.C_Str()).starts_with("$ColladaAutoName$")) return name.C_Str();
        const bool has_id = node.mMetaData != nullptr && node.mMetaData->Get("Collada_id", name);
        return has_id ? name.C_Str() : "";
    }

    /// The index of a posed copy of the mesh, or its own if it has no usable skin.
    std::uint32_t posed(std::uint32_t index, const Transform& world) {
        const aiMesh& source = *scene_.mMeshes[index];
        if (source.mNumBones == 0 || world.is_singular()) return index;
        std::vector<Vec3> sums(source.mNumVertices);
        std::vector<double> weights(source.mNumVertices);
        for (const aiBone* bone : std::span(source.mBones, source.mNumBones)) {
            const std::optional<Transform>& joint = bones_[bone->mName.C_Str()];
            if (!joint) return index;
            const Transform pose = world.inverse() * *joint * transform_of(bone->mOffsetMatrix);
            for (const auto& [vertex, weight] : std::span(bone->mWeights, bone->mNumWeights)) {
                if (vertex >= source.mNumVertices) return index;
                const Vec3 moved = pose.point(to_vec3(source.mVertices[vertex]));
                sums[vertex] = sum(sums[vertex], scaled(moved, weight));
                weights[vertex] += weight;
            }
        }
        ImportedMesh mesh = out_.meshes[index];
        for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
            if (weights[i / 3] > 0) mesh.positions[i] = sums[i / 3][i % 3] / weights[i / 3];
        }
        out_.meshes.push_back(std::move(mesh));
        return static_cast<std::uint32_t>(out_.meshes.size() - 1);
    }

    const aiScene& scene_;
    ImportedScene& out_;
    std::map<std::string, std::optional<Transform>> bones_;
};

}  // namespace

ImportedScene import_scene(std::string_view bytes, const std::string& format) {
    // Never destroyed: the process ends soon, and a damaged scene may not survive being freed.
    static auto& importer = *new Assimp::Importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    const aiScene* const scene = importer.ReadFileFromMemory(
        bytes.data(), bytes.size(), aiProcess_TransformUVCoords, format.c_str());

    ImportedScene out;
    if (scene == nullptr || scene->mRootNode == nullptr) {
        out.error = *importer.GetErrorString() != 0 ? importer.GetErrorString() : "it has no scene";
        return out;
    }
    find_frame(*scene, format, out);
    for (const aiTexture* image : std::span(scene->mTextures, scene->mNumTextures)) {
        // With no height it is a whole image file, which is all that these formats embed.
        const std::size_t size = image->mHeight == 0 ? image->mWidth : 0;
        out.images.emplace_back(reinterpret_cast<const char*>(image->pcData), size);
    }
    std::vector<unsigned> uv_sets;
    for (const aiMaterial* source : std::span(scene->mMaterials, scene->mNumMaterials)) {
        auto [material, uv_set] = material_of(*scene, *source);
        out.materials.push_back(std::move(material));
        uv_sets.push_back(uv_set);
        add_named_files(*source, out.named_files);
    }
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
        const unsigned material = mesh->mMaterialIndex;
        out.meshes.push_back(mesh_of(*mesh, material < uv_sets.size() ? uv_sets[material] : 0));
    }
    Placer(*scene, out).place_all();
    return out;
}

}  // namespace voxelize::reading
