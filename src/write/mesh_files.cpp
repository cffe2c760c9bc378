#include "write/mesh_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "modes/extract.hpp"
#include "platform/host_memory.hpp"
#include "runtime/union_find.hpp"
#include "write/colors.hpp"
#include "write/formats.hpp"

namespace voxelize::writing {
namespace {

/// For `obj` and `3mf` it is a guess.
std::uint64_t file_bytes(Format format, const MeshSize& size, bool has_colors) {
    if (format == Format::stl) return 84 + 50 * size.triangles;
    if (format == Format::glb) return (has_colors ? 24 : 12) * size.vertices + 12 * size.triangles;
    if (format == Format::three_mf) return 16 * size.triangles;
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
    return extract_mesh(*voxelizer, grid,
                        {task.options.mesh, task.meter.as_progress(), task.options.simplify},
                        check);
}

MeshSummary summary_of(const Mesh& mesh) {
    MeshSummary summary{mesh.triangle_count()};
    const HostUnionFind shells(mesh.vertex_count());
    const Vec3 apex = position_of(mesh, 0);
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        const std::uint32_t* const own = &mesh.indices[first];
        shells.join(own[0], own[1]);
        shells.join(own[0], own[2]);
        const auto corner = [&](int i) { return difference(position_of(mesh, own[i]), apex); };
        summary.volume += dot(corner(0), cross(corner(1), corner(2))) / 6;
    }
    for (std::uint32_t vertex = 0; vertex < mesh.vertex_count(); ++vertex)
        summary.shells += shells.root_of(vertex) == vertex ? 1 : 0;
    return summary;
}

std::optional<Mesh> split_by_color(const Mesh& mesh) {
    const std::vector<std::array<float, 3>> light = vertex_light(mesh);
    const auto color_at = [&](std::size_t corner) {
        const float* const own = &mesh.appearance.corner_colors[3 * corner];
        return std::array{own[0], own[1], own[2]};
    };
    std::vector<std::uint32_t> corners(light.empty() ? 0 : mesh.indices.size());
    std::iota(corners.begin(), corners.end(), 0);
    if (std::ranges::all_of(corners, [&](std::uint32_t corner) {
            return color_at(corner) == light[mesh.indices[corner]];
        }))
        return std::nullopt;
    const auto key_of = [&](std::uint32_t corner) {
        return std::pair(mesh.indices[corner], color_at(corner));
    };
    std::ranges::sort(corners, {}, key_of);
    Mesh split = mesh;
    split.positions.clear();
    for (std::size_t i = 0; i < corners.size(); ++i) {
        if (i == 0 || key_of(corners[i]) != key_of(corners[i - 1]))
            std::ranges::copy(position_of(mesh, mesh.indices[corners[i]]),
                              std::back_inserter(split.positions));
        split.indices[corners[i]] = static_cast<std::uint32_t>(split.vertex_count() - 1);
    }
    return split;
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

Color srgb_of(const std::array<float, 3>& light) {
    static const LinearTable table = linear_table();
    const auto code_of = [&](float own) {
        return static_cast<std::uint8_t>(std::ranges::lower_bound(table, own) - table.begin());
    };
    return {code_of(light[0]), code_of(light[1]), code_of(light[2])};
}

std::vector<Color> vertex_colors(const Mesh& mesh) {
    std::vector<Color> colors;
    for (const std::array<float, 3>& light : vertex_light(mesh)) colors.push_back(srgb_of(light));
    return colors;
}

std::uint16_t label_of(const Grid& grid, const MeshPart& part) {
    const auto& names = grid.label_names();
    return grid.label_values().at(
        static_cast<std::size_t>(std::ranges::find(names, part.name) - names.begin()));
}

}  // namespace voxelize::writing
