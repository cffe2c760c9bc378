// Binary STL of an extracted mesh.
#include <fmt/format.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

#include <atomic>

#include "write/mesh_files.hpp"

namespace voxelize::writing {
namespace {

std::array<float, 3> as_floats(const Vec3& v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

double largest_magnitude(std::span<const double> numbers) {
    return tbb::parallel_reduce(
        tbb::blocked_range(numbers.begin(), numbers.end(), 1 << 16), 0.0,
        [](const auto& some, double most) {
            for (const double number : some) most = std::max(most, std::abs(number));
            return most;
        },
        [](double a, double b) { return std::max(a, b); });
}

}  // namespace

void write_stl(WriteTask& task) {
    const Mesh& mesh = *task.mesh;
    const double farthest = largest_magnitude(mesh.positions);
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
        const std::array<std::array<float, 3>, 5> row{
            as_floats(scaled(normal, size > 0 ? 1 / size : 0)), corners[0], corners[1], corners[2]};
        out += as_text(std::span(row.data(), row.size()))
                   .substr(0, 50);  // It ends in two bytes of zero.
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
