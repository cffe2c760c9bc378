// COLLADA and 3DS, which assimp parses.
#include "read/assimp/assimp.hpp"

#include <fmt/format.h>

#include <utility>

#include "read/formats.hpp"
#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

/// The scene of `source.contents`, which is not yet checked. Fails if assimp does, in any way.
ImportedScene run_importer(Source& source) {
    // The contents decide, since the name may be wrong or missing.
    const std::string format(format_of(source).extension.substr(1));
    const std::string plainer = format == "dae" ? plainer_collada(source) : "";
    Source given = source;
    if (!plainer.empty()) given.contents = plainer;
    return decode_reply<ImportedScene>(
        source, assimp_helper, run_helper(given, assimp_helper, format, source.contents.size()));
}

/// assimp's numbers are floats, whose steps at a map's coordinates are as large as a wall is thick.
void check_precision(const Source& source, const Mesh& mesh) {
    if (mesh.indices.empty() ||
        !std::ranges::all_of(mesh.positions, [](double x) { return std::isfinite(x); }))
        return;
    const Bounds box = mesh_bounds(mesh);
    const double size = std::ranges::max(difference(box.max, box.min));
    const double distance = std::max(norm(box.min), norm(box.max));
    if (distance <= 16'384 * size || size == 0) return;
    source.fail(
        fmt::format("the model is {:.3g} from the origin and {:.3g} across, which assimp's single "
                    "precision cannot "
                    "hold; move it nearer, or export it as glTF, FBX or OBJ",
                    distance, size));
}

}  // namespace

bool is_3ds(const Opening& opening) {
    using namespace std::string_view_literals;
    // The main chunk starts with its version or with the editor's chunk.
    const std::string_view bytes = opening.bytes;
    return bytes.size() >= 16 && bytes.starts_with("MM") &&
           (bytes.substr(6, 6) == "\2\0\n\0\0\0"sv ||
            (bytes.substr(6, 2) == "==" && has_binary_data(bytes.substr(0, 16)))) &&
           !is_named_stl(opening);
}

bool is_dae(const Opening& opening) { return has_xml_root(opening, "<collada"); }

Mesh read_with_assimp(Source& source) {
    Mesh mesh = mesh_of_scene(source, run_importer(source));
    check_precision(source, mesh);
    return mesh;
}

void assimp_references(Source& source, Paths& found) {
    found = side_files_of(source, run_importer(source));
}

}  // namespace voxelize::reading
