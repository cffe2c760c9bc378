#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/format.h>
#include <meshoptimizer.h>

#include "files.hpp"

namespace voxelize::test {
namespace {

std::string listed(const std::vector<std::string>& items) {
    std::string text;
    for (const std::string& item : items) text += (text.empty() ? "" : ",") + item;
    return text;
}

void pad(std::string& bytes, char filler) { bytes.append(-bytes.size() % 4, filler); }

std::string accessor_json(std::string_view type, int component, std::size_t count,
                          std::string_view members) {
    return fmt::format(R"({{"type":"{}","componentType":{},"count":{}{}}})", type, component, count,
                       members);
}

}  // namespace

std::string base64_of(std::string_view bytes) {
    constexpr std::string_view alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
        const auto byte = [&](std::size_t i) {
            return i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U;
        };
        text += alphabet[(byte(bit / 8) << 8 | byte(bit / 8 + 1)) >> (10 - bit % 8) & 63];
    }
    pad(text, '=');
    return text;
}

std::string glb_of(std::string json, std::string binary) {
    pad(json, ' ');
    pad(binary, '\0');
    const auto size = [](std::size_t bytes) {
        return bytes_of({static_cast<std::uint32_t>(bytes)});
    };
    return "glTF" + size(2) + size(28 + json.size() + binary.size()) + size(json.size()) + "JSON" +
           json + size(binary.size()) + "BIN" + '\0' + binary;
}

void GltfBuilder::view(std::string_view bytes, std::string_view members) {
    views_.push_back(fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}{}}})",
                                 binary_.size(), bytes.size(), members));
    pad(binary_.append(bytes), '\0');
}

void GltfBuilder::accessor(std::string_view json) { accessors_.emplace_back(json); }

void GltfBuilder::floats(const std::vector<float>& values, int components) {
    accessor(accessor_json(components == 16 ? "MAT4" : fmt::format("VEC{}", components), 5126,
                           values.size() / components,
                           fmt::format(R"(,"bufferView":{})", views_.size())));
    view(bytes_of(values));
}

void GltfBuilder::indices(const std::vector<std::uint32_t>& values) {
    accessor(accessor_json("SCALAR", 5125, values.size(),
                           fmt::format(R"(,"bufferView":{})", views_.size())));
    view(bytes_of(values));
}

std::string GltfBuilder::json(std::string_view members, std::string_view uri) const {
    return fmt::format(R"({{
 "asset": {{"version":"2.0"}},
 "buffers": [{{"byteLength":{}{}}}],
 "bufferViews": [{}],
 "accessors": [{}],
 {}
}}
)",
                       binary_.size(), uri.empty() ? "" : fmt::format(R"(,"uri":"{}")", uri),
                       listed(views_), listed(accessors_), members);
}

std::string GltfBuilder::gltf(std::string_view members) const {
    return json(members, "data:application/octet-stream;base64," + base64_of(binary_));
}

std::string GltfBuilder::glb(std::string_view members) const {
    return glb_of(json(members), binary_);
}

GltfBuilder gltf_data_of(const Mesh& mesh) {
    GltfBuilder data;
    data.floats({mesh.positions.begin(), mesh.positions.end()}, 3);
    data.indices(mesh.indices);
    return data;
}

std::pair<std::string, std::string> draco_gltf_of(const Mesh& mesh) {
    const std::vector<float> xyz(mesh.positions.begin(), mesh.positions.end());
    draco::TriangleSoupMeshBuilder soup;
    soup.Start(static_cast<int>(mesh.triangle_count()));
    const int position =
        soup.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    for (std::uint32_t t = 0; t < mesh.triangle_count(); ++t) {
        const auto corner = [&](std::size_t i) { return &xyz[3UL * mesh.indices[3UL * t + i]]; };
        soup.SetAttributeValuesForFace(position, draco::FaceIndex(t), corner(0), corner(1),
                                       corner(2));
    }
    draco::EncoderBuffer encoded;
    draco::Encoder().EncodeMeshToBuffer(*soup.Finalize(), &encoded);

    GltfBuilder data;
    data.view({encoded.data(), encoded.size()});
    data.accessor(accessor_json("VEC3", 5126, mesh.vertex_count(), ""));
    data.accessor(accessor_json("SCALAR", 5125, mesh.indices.size(), ""));
    return {data.json(R"("extensionsRequired":["KHR_draco_mesh_compression"],
 "meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1,"extensions":
  {"KHR_draco_mesh_compression":{"bufferView":0,"attributes":{"POSITION":0}}}}]}])"),
            data.binary()};
}

std::pair<std::string, std::string> meshopt_gltf_of(const Mesh& mesh) {
    const std::vector<float> xyz(mesh.positions.begin(), mesh.positions.end());
    const std::size_t vertices = mesh.vertex_count();
    const std::size_t corners = mesh.indices.size();
    GltfBuilder data;
    const auto add = [&](const std::vector<unsigned char>& bytes, std::string_view mode,
                         std::size_t count, std::size_t stride) {
        data.view(
            bytes_of(bytes),
            fmt::format(
                R"(,"extensions":{{"EXT_meshopt_compression":{{"buffer":0,)"
                R"("byteOffset":{},"byteLength":{},"mode":"{}","count":{},"byteStride":{}}}}})",
                data.binary().size(), bytes.size(), mode, count, stride));
    };
    std::vector<unsigned char> bytes(meshopt_encodeVertexBufferBound(vertices, 12));
    bytes.resize(meshopt_encodeVertexBuffer(bytes.data(), bytes.size(), xyz.data(), vertices, 12));
    add(bytes, "ATTRIBUTES", vertices, 12);
    bytes.resize(meshopt_encodeIndexSequenceBound(corners, vertices));
    bytes.resize(
        meshopt_encodeIndexSequence(bytes.data(), bytes.size(), mesh.indices.data(), corners));
    add(bytes, "INDICES", corners, 4);
    data.accessor(accessor_json("VEC3", 5126, vertices, R"(,"bufferView":0)"));
    data.accessor(accessor_json("SCALAR", 5125, corners, R"(,"bufferView":1)"));
    return {
        data.json(fmt::format(R"("extensionsRequired":["EXT_meshopt_compression"],{})", one_mesh)),
        data.binary()};
}

}  // namespace voxelize::test
