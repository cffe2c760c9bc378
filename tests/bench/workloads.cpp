#include "bench/workloads.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <numbers>
#include <random>
#include <utility>
#include <voxelize/error.hpp>
#include <voxelize/read.hpp>

#include "support/dirty_meshes.hpp"
#include "support/paths.hpp"

namespace voxelize::bench {
namespace {

using namespace test;

/// 20,000 triangles that are a third of the grid long, and a 2,000th of it wide.
Mesh slivers() {
    std::mt19937 engine(1);
    const auto near = [&](const Vec3& point, double spread) {
        Vec3 result = point;
        for (double& coordinate : result)
            coordinate += spread * (static_cast<double>(engine()) * 0x1p-31 - 1);
        return result;
    };
    Mesh mesh;
    for (int i = 0; i < 20'000; ++i) {
        const Vec3 start = near({}, 0.35);
        const Vec3 end = near(start, 0.35);
        append_mesh(mesh, triangle(start, end, near(end, 0.0007)));
    }
    return mesh;
}

Mesh textured(Mesh mesh) {
    constexpr int side = 2048;
    Texture texture{side, side};
    for (int i = 0; i < side * side; ++i) {
        texture.rgb.insert(texture.rgb.end(),
                           {static_cast<std::uint8_t>(i), static_cast<std::uint8_t>(i / side),
                            static_cast<std::uint8_t>(i * 37)});
    }
    mesh.appearance = {.triangle_materials = std::vector<std::int32_t>(mesh.triangle_count()),
                       .materials = {{.texture = 0}},
                       .textures = {texture}};
    for (const std::size_t vertex : mesh.indices) {
        for (const std::size_t axis : {0, 1})
            mesh.appearance.corner_uvs.push_back(
                static_cast<float>(mesh.positions[3 * vertex + axis] + 1) / 2);
    }
    return mesh;
}

/// The bunny with a lining close under half of it, in 100,000 triangles.
Mesh lined(const Mesh& bunny) {
    Mesh lining = turned_inward(bunny);
    lining.indices.resize(3 * (100'000 - bunny.triangle_count()));
    for (double& coordinate : lining.positions) coordinate *= 0.9995;
    return joined(bunny, lining);
}

/// The bunny with enough of its triangles cut in three to have 100,000.
Mesh refined(Mesh mesh) {
    for (std::size_t first = 0; mesh.triangle_count() < 100'000; first += 12) {
        const std::uint32_t a = mesh.indices[first];
        const std::uint32_t b = mesh.indices[first + 1];
        const auto middle = static_cast<std::uint32_t>(mesh.vertex_count());
        const std::uint32_t c = std::exchange(mesh.indices[first + 2], middle);
        const auto at = [&](std::size_t vertex, int axis) {
            return mesh.positions[3 * vertex + axis];
        };
        for (int axis = 0; axis < 3; ++axis)
            mesh.positions.push_back((at(a, axis) + at(b, axis) + at(c, axis)) / 3);
        mesh.indices.insert(mesh.indices.end(), {b, c, middle, c, a, middle});
    }
    return mesh;
}

/// With three textures for all of a material's channels, and a mask.
Mesh dressed(const Mesh& bare) {
    Mesh mesh = textured(bare);
    std::vector<Texture>& textures = mesh.appearance.textures;
    textures.resize(3, Texture(textures[0]));
    for (int i = 0; i < textures[0].width * textures[0].height; ++i)
        textures[0].alpha.push_back(i % 256 < 16 ? 0 : 255);
    mesh.appearance.materials = {{.texture = 0,
                                  .metallic = 1,
                                  .emissive = {1, 1, 1},
                                  .alpha_map = {.texture = 0, .part = TexelPart::alpha},
                                  .metallic_map = {.texture = 1, .part = TexelPart::blue},
                                  .roughness_map = {.texture = 1, .part = TexelPart::green},
                                  .emissive_map = {.texture = 2},
                                  .alpha_cutoff = 0.5,
                                  .is_masked = true}};
    return mesh;
}

}  // namespace

Mesh turned(Mesh mesh, double about_z, double about_x) {
    const auto turn = [](double& u, double& v, double degrees) {
        const double angle = degrees * std::numbers::pi / 180;
        const double old_u = std::exchange(u, u * std::cos(angle) - v * std::sin(angle));
        v = old_u * std::sin(angle) + v * std::cos(angle);
    };
    for (std::size_t i = 0; i < mesh.positions.size(); i += 3) {
        turn(mesh.positions[i], mesh.positions[i + 1], about_z);
        turn(mesh.positions[i + 1], mesh.positions[i + 2], about_x);
    }
    return mesh;
}

std::optional<Mesh> Workloads::make(const std::string& name) {
    if (name == "tilted-box") return turned(box(-1, 1), 30, 20);
    if (name == "slivers") return slivers();
    if (name == "soup") return apart(ball({}, 0.47, 132), 0.0005, 1);
    if (name == "foliage") return fitted(cards(2000, 0.1), 0.94);
    if (name == "engine") {
        const std::filesystem::path file = shared_path("corpus/gltf/assimp/2CylinderEngine.glb");
        return exists(file) ? std::optional(read_mesh(file)) : std::nullopt;
    }
    if (is_dirty(name)) {
        for (const char* below : {"dirty", "assets"}) {
            for (const char* extension : {".glb", ".obj", ".stl"}) {
                const std::filesystem::path file = folder_ / below / (name + extension);
                if (exists(file)) return fitted(read_mesh(file), 0.94);
            }
        }
        return std::nullopt;
    }
    if (!name.starts_with("bunny")) {
        const std::filesystem::path file = folder_ / (name + ".obj");
        return exists(file) ? std::optional(read_mesh(file)) : std::nullopt;
    }
    if (!exists(bunny_file())) return std::nullopt;
    if (name == "bunny") return read_mesh(bunny_file());
    if (name == "bunny-textured") return textured(find("bunny")->mesh);
    if (name == "bunny-dressed") return dressed(refined(find("bunny")->mesh));
    if (name == "bunny-lined") return dressed(lined(find("bunny")->mesh));
    if (name == "bunny-x16") return subdivided(subdivided(find("bunny")->mesh));
    if (name == "bunny-soup") return unwelded(find("bunny-x16")->mesh, 0.99);
    if (name == "bunny-x64") return subdivided(find("bunny-x16")->mesh);
    if (name == "bunny-in-box") return joined(find("bunny-x64")->mesh, turned(box(-2, 2), 30, 20));
    // Three bunnies that pass through one another, for 20 million triangles.
    return joined(subdivided(find("bunny-x64")->mesh),
                  joined(moved(find("bunny-x16")->mesh, {0, 0, 0.2}),
                         moved(find("bunny-x16")->mesh, {0, 0, -0.2})));
}

const Workload* Workloads::find(const std::string& name) {
    if (const auto known = made_.find(name); known != made_.end()) return &known->second;
    std::optional<Mesh> mesh = make(name);
    if (!mesh) return nullptr;
    std::vector<float> positions(mesh->positions.begin(), mesh->positions.end());
    return &made_.emplace(name, Workload{std::move(*mesh), std::move(positions)}).first->second;
}

void save_obj(const Mesh& mesh, const std::filesystem::path& file) {
    fmt::memory_buffer text;
    const auto& p = mesh.positions;
    const auto& f = mesh.indices;
    for (std::size_t i = 0; i < p.size(); i += 3)
        fmt::format_to(std::back_inserter(text), "v {:.7g} {:.7g} {:.7g}\n", p[i], p[i + 1],
                       p[i + 2]);
    for (std::size_t i = 0; i < f.size(); i += 3)
        fmt::format_to(std::back_inserter(text), "f {} {} {}\n", f[i] + 1, f[i + 1] + 1,
                       f[i + 2] + 1);
    if (!std::ofstream(file).write(text.data(), static_cast<std::streamsize>(text.size())).flush())
        throw OutputError("cannot write " + file.string());
}

}  // namespace voxelize::bench
