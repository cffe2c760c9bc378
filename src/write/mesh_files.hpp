// What the writers of extracted meshes share.
#pragma once

#include <voxelize/mesh.hpp>

#include "mesh/subset.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {

/// The task's mesh, unless that is empty or too large. With no voxelizer, the CPU extracts it.
Mesh mesh_to_write(const WriteTask& task, Format format, Voxelizer* voxelizer);

/// Throws the `InputError` for a grid whose mesh has no face.
[[noreturn]] void refuse_empty_mesh(const WriteTask& task);

MeshSummary summary_of(const Mesh& mesh);

/// For formats that colour only vertices: the mesh with one for each colour at a corner. Nothing if
/// it has that already.
std::optional<Mesh> split_by_color(const Mesh& mesh);

/// One closed mesh: a label's, or the only one. The ranges end before their second number.
struct MeshPart {
    std::string name;
    std::size_t first_vertex, end_vertex, first_triangle, end_triangle;
};

std::vector<MeshPart> parts_of(const Mesh& mesh);

/// Of a part that has a name.
std::uint16_t label_of(const Grid& grid, const MeshPart& part);

/// Of a colour that came from sRGB.
Color srgb_of(const std::array<float, 3>& light);

/// Each vertex's colour in linear light, or in sRGB. Empty if the mesh has none.
std::vector<std::array<float, 3>> vertex_light(const Mesh& mesh);
std::vector<Color> vertex_colors(const Mesh& mesh);

/// Appends what `put_row(bytes, i)` adds for each i from `first` up to `end`, made in parallel.
template <class PutRow>
void append_rows(OutputFile& file, std::size_t first, std::size_t end, const Meter& meter,
                 PutRow put_row) {
    constexpr std::size_t rows = 1 << 14;
    append_in_order(file, divide_up(end - first, rows), meter, [&](std::size_t piece, Bytes& out) {
        const std::size_t start = first + piece * rows;
        for (std::size_t i = start; i < std::min(end, start + rows); ++i) put_row(out, i);
    });
}

}  // namespace voxelize::writing
