// Writes meshes as files of each format, from the formats' specifications and with none of the
// readers' code. The fuzzers use these as seeds.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <voxelize/mesh.hpp>

namespace voxelize::test {

template <class T>
std::string bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
    return bytes_of(std::vector<T>(values));
}

/// Every `from` becomes `to`.
std::string replaced(std::string text, std::string_view from, std::string_view to);

struct SampleFile {
    std::string name;
    std::string bytes;
    bool is_text;
    bool shows_a_cut;  ///< Whether the format declares how much is to come.
};

/// The mesh in every format and encoding. Binary ones round it to float32.
std::vector<SampleFile> in_every_format(const Mesh& mesh);

std::string obj_of(const Mesh& mesh);
std::string binary_stl_of(const Mesh& mesh, std::string_view header = "");
std::string binary_ply_of(const Mesh& mesh, bool big_endian);

/// Four texels: red and green above, blue and yellow below, each `scale` times as wide and high.
std::string quartered_png(int scale = 1, std::uint8_t alpha = 255);

std::string base64_of(std::string_view bytes);
std::string glb_of(std::string json, std::string binary);

/// Collects a glTF's binary data. Views and accessors are numbered as they are added.
class GltfBuilder {
public:
    /// `members` are further JSON members, each after a comma.
    void view(std::string_view bytes, std::string_view members = "");
    void accessor(std::string_view json);

    /// A view, and an accessor of all of it.
    void floats(const std::vector<float>& values, int components);
    void indices(const std::vector<std::uint32_t>& values);

    /// `members` are the top-level ones other than asset, buffers, bufferViews and accessors.
    [[nodiscard]] std::string gltf(std::string_view members) const;
    [[nodiscard]] std::string glb(std::string_view members) const;
    [[nodiscard]] std::string json(std::string_view members, std::string_view uri = "") const;
    [[nodiscard]] const std::string& binary() const { return binary_; }

private:
    std::string binary_;
    std::vector<std::string> views_;
    std::vector<std::string> accessors_;
};

/// Accessor 0 is the positions and 1 the indices, as `one_mesh` expects.
GltfBuilder gltf_data_of(const Mesh& mesh);
inline constexpr std::string_view one_mesh =
    R"("meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}])";

/// JSON and binary data, with the mesh compressed by each library's own encoder.
std::pair<std::string, std::string> draco_gltf_of(const Mesh& mesh);
std::pair<std::string, std::string> meshopt_gltf_of(const Mesh& mesh);

struct ZipEntry {
    std::string name;
    std::string bytes;
    bool deflate = false;
    std::int64_t declared_size = -1;  ///< If it is not the true one.
};
std::string zip_of(const std::vector<ZipEntry>& entries, bool zip64 = false);

std::string mesh_xml_of(const Mesh& mesh);
std::string model_xml_of(std::string_view resources, std::string_view build,
                         std::string_view attributes = "");

/// The root model is "3D/root.model", which only the relationships lead to.
std::vector<ZipEntry> package_of(std::string model, std::vector<ZipEntry> more = {});

}  // namespace voxelize::test
