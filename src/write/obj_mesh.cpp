// OBJ of an extracted mesh: an object for each part, and sRGB colours after the positions.
#include <fmt/compile.h>

#include "read/encoding.hpp"
#include "write/mesh_files.hpp"

namespace voxelize::writing {
namespace {

/// OBJ has no escapes. What some reader takes to end the line, or to join the next, becomes '_'.
std::string object_name(const std::string& name) {
    std::string text = reading::as_utf8(name);
    for (const std::string_view line_break : {"\u0085", "\u2028", "\u2029"}) {
        for (std::size_t at = 0; (at = text.find(line_break, at)) != std::string::npos;)
            text.replace(at, line_break.size(), 1, '_');
    }
    std::ranges::replace_if(
        text, [](unsigned char byte) { return byte < ' ' || byte == 127; }, '_');
    const std::size_t last = text.find_last_not_of(' ');
    if (last == std::string::npos) return "_";
    if (text[last] == '\\') text[last] = '_';
    return text;
}

}  // namespace

void write_obj_mesh(WriteTask& task) {
    const std::optional<Mesh> split = split_by_color(*task.mesh);
    const Mesh& mesh = split ? *split : *task.mesh;
    const std::vector<MeshPart> parts = parts_of(mesh);
    const std::vector<Color> colors = vertex_colors(mesh);
    const auto put_vertex = [&](Bytes& out, std::size_t vertex) {
        const auto [x, y, z] = position_of(mesh, vertex);
        fmt::format_to(std::back_inserter(out), FMT_COMPILE("v {} {} {}"), x, y, z);
        for (std::size_t i = 0; i < 3 && !colors.empty(); ++i)
            fmt::format_to(std::back_inserter(out), " {:.4f}", colors[vertex][i] / 255.0);
        out += '\n';
    };
    const auto put_face = [&](Bytes& out, std::size_t triangle) {
        const std::uint32_t* own = &mesh.indices[3 * triangle];
        fmt::format_to(std::back_inserter(out), FMT_COMPILE("f {} {} {}\n"), own[0] + 1, own[1] + 1,
                       own[2] + 1);
    };
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(fmt::format("# {}\n# A closed mesh of {} triangles\n", task.mesh_comment(),
                                mesh.triangle_count()));
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const MeshPart& part = parts[i];
            const Meter meter = task.meter.part(i, parts.size());
            if (!mesh.parts.names.empty())
                file.append(fmt::format("o {}\n", object_name(part.name)));
            append_rows(file, part.first_vertex, part.end_vertex, meter.part(0, 2), put_vertex);
            append_rows(file, part.first_triangle, part.end_triangle, meter.part(1, 2), put_face);
        }
    });
}

}  // namespace voxelize::writing
