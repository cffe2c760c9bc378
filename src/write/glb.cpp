// Binary glTF 2.0 of an extracted mesh: a node for each part.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "mesh/move.hpp"
#include "modes/extract.hpp"
#include "write/colors.hpp"
#include "write/mesh_files.hpp"

namespace voxelize::writing {
namespace {

using Json = nlohmann::ordered_json;
using Floats = std::array<float, 3>;

// The specification's codes.
constexpr int unsigned_int = 5125, single_float = 5126;
constexpr int vertex_buffer = 34'962, index_buffer = 34'963;

constexpr std::uint64_t row_bytes = 12;  ///< Of a position, a colour or a triangle.

/// From the grid's world to glTF's, which has y up and is in metres.
class GltfFrame {
public:
    GltfFrame(const Placement& grid, UpAxis up) {
        const double metres = grid.millimetres_per_unit.value_or(1000) / 1000;
        to_gltf_ = turning_up(up, UpAxis::y) * scaling(metres);
        const Vec3 middle =
            (to_gltf_ * voxels_to_world(grid))
                .point({grid.dims[0] / 2.0, grid.dims[1] / 2.0, grid.dims[2] / 2.0});
        if (norm(middle) > 4096 * metres * std::ranges::min(grid.voxel_size)) translation = middle;
    }

    [[nodiscard]] Floats stored(const Mesh& mesh, std::size_t vertex) const {
        const auto [x, y, z] = difference(to_gltf_.point(position_of(mesh, vertex)), translation);
        return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
    }

    /// What the nodes add to the positions. Near the origin it is nothing, for readers that skip
    /// nodes.
    Vec3 translation{};

private:
    Transform to_gltf_;
};

class Document {
public:
    explicit Document(const std::string& mark) {
        json_["asset"] = {{"version", "2.0"}, {"generator", mark}};
        json_["scene"] = 0;
        json_["scenes"].push_back(Json::object());
    }

    /// `tint` is in linear light.
    void add(const Mesh& mesh, const MeshPart& part, const GltfFrame& frame, const Floats& tint) {
        const std::size_t vertices = part.end_vertex - part.first_vertex;
        Floats low = frame.stored(mesh, part.first_vertex);
        Floats high = low;
        for (std::size_t vertex = part.first_vertex; vertex < part.end_vertex; ++vertex) {
            const Floats own = frame.stored(mesh, vertex);
            for (std::size_t i = 0; i < 3; ++i) {
                low[i] = std::min(low[i], own[i]);
                high[i] = std::max(high[i], own[i]);
            }
        }
        if (!std::isfinite(std::ranges::min(low) - std::ranges::max(high)))
            throw LimitError("the mesh is too large for glb's float32; use ply or obj");
        Json primitive{{"material", json_["materials"].size()}};
        primitive["attributes"]["POSITION"] = add_rows(vertices, single_float);
        json_["accessors"].back().update({{"min", low}, {"max", high}});
        if (!mesh.appearance.corner_colors.empty())
            primitive["attributes"]["COLOR_0"] = add_rows(vertices, single_float);
        primitive["indices"] = add_rows(part.end_triangle - part.first_triangle, unsigned_int);

        const std::size_t number = json_["nodes"].size();
        Json node{{"mesh", number}};
        Json own{{"primitives", Json::array({primitive})}};
        if (!mesh.parts.names.empty()) node["name"] = own["name"] = part.name;
        if (frame.translation != Vec3{}) node["translation"] = frame.translation;
        json_["nodes"].push_back(node);
        json_["meshes"].push_back(own);
        json_["scenes"][0]["nodes"].push_back(number);
        // The default material is a metal.
        const Json surface{{"baseColorFactor", {tint[0], tint[1], tint[2], 1}},
                           {"metallicFactor", 0}};
        json_["materials"].push_back({{"pbrMetallicRoughness", surface}});
        json_["buffers"][0]["byteLength"] = bytes_;
    }

    [[nodiscard]] std::uint64_t buffer_bytes() const { return bytes_; }

    [[nodiscard]] std::string text() const {
        std::string text = json_.dump(-1, ' ', false, Json::error_handler_t::replace);
        text.resize(divide_up(text.size(), 4) * 4, ' ');
        return text;
    }

private:
    std::size_t add_rows(std::size_t rows, int type) {
        const bool are_indices = type == unsigned_int;
        const std::size_t number = json_["accessors"].size();
        json_["bufferViews"].push_back({{"buffer", 0},
                                        {"byteOffset", bytes_},
                                        {"byteLength", rows * row_bytes},
                                        {"target", are_indices ? index_buffer : vertex_buffer}});
        json_["accessors"].push_back({{"bufferView", number},
                                      {"componentType", type},
                                      {"count", are_indices ? 3 * rows : rows},
                                      {"type", are_indices ? "SCALAR" : "VEC3"}});
        bytes_ += rows * row_bytes;
        return number;
    }

    Json json_;
    std::uint64_t bytes_ = 0;
};

}  // namespace

void write_glb(WriteTask& task) {
    const std::optional<Mesh> split = split_by_color(*task.mesh);
    const Mesh& mesh = split ? *split : *task.mesh;
    const std::vector<MeshPart> parts = parts_of(mesh);
    const GltfFrame frame(task.grid.placement(), task.up());
    Document document(task.mark());
    const LinearTable linear = linear_table();
    const bool tints = parts.size() > 1 && mesh.appearance.corner_colors.empty();
    for (const MeshPart& part : parts) {
        const auto [red, green, blue] = tints ? label_color(label_of(task.grid, part)) : white;
        document.add(mesh, part, frame, {linear.at(red), linear.at(green), linear.at(blue)});
    }
    const std::string text = document.text();
    const std::uint64_t bytes = 28 + text.size() + document.buffer_bytes();
    check_mesh_fits(task.grid, static_cast<double>(bytes), UINT32_MAX,
                    fmt::format("{}: glb holds 4 GiB", task.output.native()));
    const auto length = [](std::uint64_t size) { return packed(static_cast<std::uint32_t>(size)); };

    const std::vector<Floats> light = vertex_light(mesh);
    task.files.add(task.output, [&](OutputFile& file) {
        file.append("glTF" + length(2) + length(bytes) + length(text.size()) + "JSON" + text);
        file.append(length(document.buffer_bytes()) + "BIN" + '\0');
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const MeshPart& part = parts[i];
            const Meter meter = task.meter.part(i, parts.size());
            append_rows(
                file, part.first_vertex, part.end_vertex, meter.part(0, 2),
                [&](Bytes& out, std::size_t vertex) { put(out, frame.stored(mesh, vertex)); });
            if (!light.empty()) {
                file.append(as_text(std::span(light).subspan(part.first_vertex,
                                                             part.end_vertex - part.first_vertex)));
            }
            append_rows(
                file, 3 * part.first_triangle, 3 * part.end_triangle, meter.part(1, 2),
                [&](Bytes& out, std::size_t corner) {
                    put(out, static_cast<std::uint32_t>(mesh.indices[corner] - part.first_vertex));
                });
        }
    });
}

}  // namespace voxelize::writing
