// Binary STL of an extracted mesh.
#include <fmt/format.h>

#include <atomic>

#include "write/mesh_files.hpp"

namespace voxelize::writing {
namespace {

std::array<float, 3> as_floats(const Vec3& v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

}  // namespace

void write_stl(WriteTask& task) {
    const Mesh& mesh = *task.mesh;
    double farthest = 0;
    for (const double coordinate : mesh.positions)
        farthest = std::max(farthest, std::abs(coordinate));
    if (!std::isfinite(static_cast<float>(farthest))) {
        throw LimitError(
            fmt::format("{}: the mesh is too far from the origin for stl; use ply or obj",
                        task.output.native()));
    }
    // Beyond this, a step of float32 is more than 1/256 of a voxel.
    std::atomic<bool> is_too_coarse = farthest > std::ranges::min(task.grid.voxel_size()) * 0x1p16;
    const auto put_triangle = [&](Bytes& out, std::size_t triangle) {
        std::array<std::array<float, 3>, 3> corners{};
        std::array<Vec3, 3> rounded{};
        for (std::size_t i = 0; i < 3; ++i) {
            corners[i] = as_floats(position_of(mesh, mesh.indices[3 * triangle + i]));
            std::ranges::copy(corners[i], rounded[i].begin());
        }
        const Vec3 normal =
            cross(difference(rounded[1], rounded[0]), difference(rounded[2], rounded[0]));
        const double size = std::sqrt(dot(normal, normal));
        if (size == 0) is_too_coarse = true;
        put(out, as_floats(scaled(normal, size > 0 ? 1 / size : 0)), corners, std::uint16_t{0});
    };
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(fmt::format("{:80}", "Binary STL from voxelize"));
        file.append(packed(static_cast<std::uint32_t>(mesh.triangle_count())));
        append_rows(file, 0, mesh.triangle_count(), task.meter, put_triangle);
    });
    if (!is_too_coarse) return;
    task.warnings.push_back(
        {"stl_precision",
         "the mesh is so far from the origin that stl's float32 cannot hold its vertices apart; "
         "use glb, ply or obj, or move it with `translate`"});
}

}  // namespace voxelize::writing
