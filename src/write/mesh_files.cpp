#include "write/mesh_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "modes/extract.hpp"
#include "platform/host_memory.hpp"
#include "write/colors.hpp"
#include "write/formats.hpp"

namespace voxelize::writing {
namespace {

/// For `obj` it is a guess.
std::uint64_t file_bytes(Format format, const MeshSize& size, bool has_colors) {
    if (format == Format::stl) return 84 + 50 * size.triangles;
    if (format == Format::glb) return (has_colors ? 24 : 12) * size.vertices + 12 * size.triangles;
    if (format == Format::ply) return (has_colors ? 27 : 24) * size.vertices + 13 * size.triangles;
    return (has_colors ? 50 : 30) * size.vertices + 20 * size.triangles;
}

}  // namespace

void refuse_empty_mesh(const WriteTask& task) {
    std::string size;
    if (const auto& mesh = task.provenance.mesh_bounds) {
        size = fmt::format("the mesh is {:.4g} in size, and ",
                           fmt::join(difference(mesh->max, mesh->min), " x "));
    }
    throw InputError(
        fmt::format("{} would have no triangle, since no voxel is inside: {}a voxel is {:.4g}; "
                    "check the mesh's "
                    "units, and that it lies in the grid, or try a higher `resolution`",
                    task.output.native(), size, longest_side(task.grid.voxel_size())));
}

Mesh mesh_to_write(const WriteTask& task, Format format, Voxelizer* voxelizer) {
    const Grid& grid = task.grid;
    const std::filesystem::path& output = task.output;
    const auto check = [&](const MeshSize& size) {
        if (size.triangles == 0) refuse_empty_mesh(task);
        const std::uint64_t bytes = file_bytes(format, size, grid.channels().color);
        const auto require = [&](std::uint64_t room, std::string_view limit) {
            check_mesh_fits(grid, static_cast<double>(bytes), static_cast<double>(room),
                            fmt::format("{}: {} triangles as {} need {}, but {} {}",
                                        output.native(), size.triangles, to_string(format),
                                        format_bytes(bytes), limit, format_bytes(room)));
        };
        if (format == Format::glb) require(UINT32_MAX, "the format holds");
        require(free_disk_space(output), "the disk has room for");
    };
    std::optional<Voxelizer> cpu;
    if (voxelizer == nullptr) voxelizer = &cpu.emplace(DeviceOptions{"cpu", task.options.threads});
    return extract_mesh(*voxelizer, grid, {task.options.mesh, task.meter.as_progress()}, check);
}

std::vector<MeshPart> parts_of(const Mesh& mesh) {
    if (mesh.parts.names.empty()) return {{"", 0, mesh.vertex_count(), 0, mesh.triangle_count()}};
    std::vector<MeshPart> parts;
    const std::vector<std::uint32_t>& owners = mesh.parts.triangle_parts;
    std::size_t vertex = 0;
    for (std::size_t first = 0; first < owners.size();) {
        const auto end = static_cast<std::size_t>(std::ranges::upper_bound(owners, owners[first]) -
                                                  owners.begin());
        const std::size_t end_vertex =
            std::ranges::max(std::span(mesh.indices).subspan(3 * first, 3 * (end - first))) + 1;
        parts.push_back({mesh.parts.names[owners[first]], vertex, end_vertex, first, end});
        vertex = end_vertex;
        first = end;
    }
    return parts;
}

std::vector<std::array<float, 3>> vertex_light(const Mesh& mesh) {
    const std::vector<float>& corners = mesh.appearance.corner_colors;
    std::vector<std::array<float, 3>> light(corners.empty() ? 0 : mesh.vertex_count());
    for (std::size_t i = 0; i < corners.size() / 3; ++i)
        light[mesh.indices[i]] = {corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]};
    return light;
}

std::vector<Color> vertex_colors(const Mesh& mesh) {
    const LinearTable table = linear_table();
    const auto code_of = [&](float light) {
        return static_cast<std::uint8_t>(std::ranges::lower_bound(table, light) - table.begin());
    };
    std::vector<Color> colors;
    for (const auto& [red, green, blue] : vertex_light(mesh))
        colors.push_back({code_of(red), code_of(green), code_of(blue)});
    return colors;
}

}  // namespace voxelize::writing
