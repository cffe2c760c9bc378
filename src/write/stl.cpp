// Binary STL of an extracted mesh.
#include <fmt/format.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include <atomic>
#include <cfloat>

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

/// STL has no indices, so a reader joins the vertices that share a place, as those of blocks that
/// touch along an edge do. This moves each a little towards its own neighbours.
std::vector<double> positions_apart(const Mesh& mesh, double voxel) {
    // The vertices of one cell follow one another.
    std::vector<std::uint8_t> is_shared(mesh.vertex_count());
    std::atomic<bool> has_any = false;
    tbb::parallel_for(std::size_t{0}, is_shared.size(), [&](std::size_t vertex) {
        const auto meets = [&](std::size_t other) {
            return other < is_shared.size() &&
                   position_of(mesh, other) == position_of(mesh, vertex);
        };
        if (meets(vertex - 1) || meets(vertex + 1)) {
            is_shared[vertex] = 1;
            has_any = true;
        }
    });
    if (!has_any) return {};
    std::vector<double> positions = mesh.positions;
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        const std::size_t vertex = mesh.indices[corner];
        if (is_shared[vertex] == 0) continue;
        const std::size_t next = mesh.indices[corner % 3 == 2 ? corner - 2 : corner + 1];
        const Vec3 edge = difference(position_of(mesh, next), position_of(mesh, vertex));
        for (std::size_t i = 0; i < 3; ++i)
            positions[3 * vertex + i] += edge[i] * voxel / norm(edge) / 256;
    }
    return positions;
}

[[noreturn]] void refuse_far(const WriteTask& task) {
    throw LimitError(fmt::format(
        "{}: the mesh is so far from the origin that stl's float32 cannot hold its voxels apart; "
        "write glb, ply or obj, or move it nearer",
        task.output.native()));
}

}  // namespace

void write_stl(WriteTask& task) {
    const Mesh& mesh = *task.mesh;
    const std::vector<double> apart =
        positions_apart(mesh, std::ranges::min(task.grid.voxel_size()));
    const std::vector<double>& positions = apart.empty() ? mesh.positions : apart;
    // Beyond these, a step of float32 is more than 1/16 of a voxel, or than what parts vertices.
    const double reach =
        std::ranges::min(task.grid.voxel_size()) * (apart.empty() ? 0x1p20 : 0x1p16);
    if (largest_magnitude(positions) > std::min<double>(reach, FLT_MAX)) refuse_far(task);
    const auto put_triangle = [&](Bytes& out, std::size_t triangle) {
        std::array<std::array<float, 3>, 3> corners{};
        std::array<Vec3, 3> rounded{};
        for (std::size_t i = 0; i < 3; ++i) {
            const double* const xyz = &positions[std::size_t{3} * mesh.indices[3 * triangle + i]];
            corners[i] = as_floats({xyz[0], xyz[1], xyz[2]});
            std::ranges::copy(corners[i], rounded[i].begin());
        }
        const Vec3 normal =
            cross(difference(rounded[1], rounded[0]), difference(rounded[2], rounded[0]));
        const double size = std::sqrt(dot(normal, normal));
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0])
            refuse_far(task);
        const std::array<std::array<float, 3>, 5> row{
            as_floats(scaled(normal, size > 0 ? 1 / size : 0)), corners[0], corners[1], corners[2]};
        out += as_text(std::span(row.data(), row.size()))
                   .substr(0, 50);  // It ends in two bytes of zero.
    };
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(fmt::format("{:80}", "Binary STL, " + task.mesh_comment()));
        file.append(packed(static_cast<std::uint32_t>(mesh.triangle_count())));
        append_rows(file, 0, mesh.triangle_count(), task.meter, put_triangle);
    });
}

}  // namespace voxelize::writing
