// Binary PLY of an extracted mesh. Each part has vertices of its own.
#include <fmt/format.h>

#include "write/mesh_files.hpp"

namespace voxelize::writing {

void write_ply_mesh(WriteTask& task) {
    const std::optional<Mesh> split = split_by_color(*task.mesh);
    const Mesh& mesh = split ? *split : *task.mesh;
    const std::vector<Color> colors = vertex_colors(mesh);
    const std::string header = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment {}\nelement vertex {}\n"
        "property double x\nproperty double y\nproperty double z\n{}"
        "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        task.mesh_comment(), mesh.vertex_count(),
        colors.empty() ? "" : "property uchar red\nproperty uchar green\nproperty uchar blue\n",
        mesh.triangle_count());
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(header);
        append_rows(file, 0, mesh.vertex_count(), task.meter.part(0, 2),
                    [&](Bytes& out, std::size_t vertex) {
                        put(out, position_of(mesh, vertex));
                        if (!colors.empty()) put(out, colors[vertex]);
                    });
        append_rows(file, 0, mesh.triangle_count(), task.meter.part(1, 2),
                    [&](Bytes& out, std::size_t triangle) {
                        const std::uint32_t* own = &mesh.indices[3 * triangle];
                        put(out, std::uint8_t{3}, own[0], own[1], own[2]);
                    });
    });
}

}  // namespace voxelize::writing
