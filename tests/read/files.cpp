#include "files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace voxelize::test {
namespace {

std::string vertex_text(const Mesh& mesh, std::size_t vertex) {
    const double* const p = &mesh.positions[3 * vertex];
    return fmt::format("{} {} {}\n", p[0], p[1], p[2]);
}

/// Each vertex and then each triangle on a line, after the given words.
std::string lines_of(const Mesh& mesh, std::string_view vertex, std::string_view face,
                     std::uint32_t first_index) {
    std::string text;
    for (std::size_t v = 0; v < mesh.vertex_count(); ++v)
        text.append(vertex) += vertex_text(mesh, v);
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        text += fmt::format("{} {} {} {}\n", face, mesh.indices[i] + first_index,
                            mesh.indices[i + 1] + first_index, mesh.indices[i + 2] + first_index);
    }
    return text;
}

std::string text_stl_of(const Mesh& mesh) {
    std::string text = "solid part\n";
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        if (i % 3 == 0) text += "facet normal 0 0 0\n outer loop\n";
        text += "  vertex " + vertex_text(mesh, mesh.indices[i]);
        if (i % 3 == 2) text += " endloop\nendfacet\n";
    }
    return text + "endsolid part\n";
}

std::string ply_header_of(const Mesh& mesh, std::string_view format) {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\n"
        "property float z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
        format, mesh.vertex_count(), mesh.triangle_count());
}

}  // namespace

std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string obj_of(const Mesh& mesh) { return lines_of(mesh, "v ", "f", 1); }

std::string binary_stl_of(const Mesh& mesh, std::string_view header) {
    std::string bytes(header);
    bytes.resize(80, ' ');
    bytes += bytes_of({static_cast<std::uint32_t>(mesh.triangle_count())});
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        if (i % 3 == 0) bytes += bytes_of({0.F, 0.F, 0.F});
        const double* const p = &mesh.positions[std::size_t{3} * mesh.indices[i]];
        bytes += bytes_of(std::vector<float>(p, p + 3));
        if (i % 3 == 2) bytes.append(2, '\0');
    }
    return bytes;
}

std::string binary_ply_of(const Mesh& mesh, bool big_endian) {
    std::string bytes =
        ply_header_of(mesh, big_endian ? "binary_big_endian" : "binary_little_endian");
    const auto put = [&](auto value) {
        bytes += bytes_of({value});
        if (big_endian) std::reverse(bytes.end() - sizeof(value), bytes.end());
    };
    for (const double coordinate : mesh.positions) put(static_cast<float>(coordinate));
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        if (i % 3 == 0) bytes += '\3';
        put(mesh.indices[i]);
    }
    return bytes;
}

std::vector<SampleFile> in_every_format(const Mesh& mesh) {
    const std::string records = lines_of(mesh, "", "3", 0);
    const std::string counts =
        fmt::format("OFF\n{} {} 0\n", mesh.vertex_count(), mesh.triangle_count());
    const std::string scene = fmt::format(R"({},"nodes":[{{"mesh":0}}])", one_mesh);
    const std::string model = model_xml_of(R"(<object id="1">)" + mesh_xml_of(mesh) + "</object>",
                                           R"(<item objectid="1"/>)");
    const auto [meshopt_json, meshopt_binary] = meshopt_gltf_of(mesh);
    return {{"mesh.obj", obj_of(mesh), true, false},
            {"text.stl", text_stl_of(mesh), true, true},
            {"binary.stl", binary_stl_of(mesh, "solid, but binary"), false, true},
            {"text.ply", ply_header_of(mesh, "ascii") + records, true, true},
            {"little.ply", binary_ply_of(mesh, false), false, true},
            {"big.ply", binary_ply_of(mesh, true), false, true},
            {"mesh.off", counts + records, true, true},
            {"mesh.gltf", gltf_data_of(mesh).gltf(scene), true, true},
            {"mesh.glb", gltf_data_of(mesh).glb(scene), false, true},
            {"meshopt.glb", glb_of(meshopt_json, meshopt_binary), false, true},
            {"mesh.3mf", zip_of(package_of(model)), false, true},
            {"zip64.3mf", zip_of(package_of(model), true), false, true}};
}

}  // namespace voxelize::test
