// NRRD: a text header and one gzip stream. A segmentation is one with 3D Slicer's keys.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "grid/segmentation.hpp"
#include "mesh/units.hpp"
#include "write/gzip.hpp"
#include "write/json.hpp"
#include "write/names.hpp"
#include "write/segments.hpp"

namespace voxelize::writing {
namespace {

/// Readers undo the escapes of a backslash and a line feed. No other control character is safe.
std::string key_line(const NrrdKey& key) {
    std::string line = key.name + ":=";
    for (const char letter : key.value) {
        if (letter == '\\' || letter == '\n') {
            line += letter == '\n' ? "\\n" : "\\\\";
        } else {
            line += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
        }
    }
    return line + '\n';
}

std::string units_line(const Placement& placement) {
    const std::string_view unit = unit_name(placement.millimetres_per_unit.value_or(0));
    return unit.empty() ? "" : fmt::format("space units: \"{0}\" \"{0}\" \"{0}\"\n", unit);
}

/// The mark is a comment, since programs that edit an image keep its keys.
std::string header_of(const Grid& grid, const Placement& placement, const DenseArray& array,
                      const std::string& mark, std::vector<NrrdKey> keys) {
    const bool is_vector = array.components > 1;
    const std::string_view vector_kind = array.is_srgb ? "RGB-color " : "vector ";
    const auto [axes, origin] = centres_in(PatientSpace::lps, placement);
    std::string header = fmt::format(
        "NRRD0004\n# {}\ntype: {}\ndimension: {}\nspace: left-posterior-superior\nsizes: {}{}\n"
        "space directions: {}({}) ({}) ({})\nkinds: {}domain domain domain\n"
        "endian: little\nencoding: gzip\nspace origin: ({})\n{}mode:={}\n",
        mark, array.scalar.nrrd, is_vector ? 4 : 3,
        is_vector ? fmt::format("{} ", array.components) : "", fmt::join(grid.dims(), " "),
        is_vector ? "none " : "", fmt::join(axes[0], ","), fmt::join(axes[1], ","),
        fmt::join(axes[2], ","), is_vector ? vector_kind : "", fmt::join(origin, ","),
        units_line(placement), to_string(grid.mode()));
    if (grid.channels().label) {
        keys.push_back({"labels", json_list(grid.label_names(), Alphabet::ascii)});
        keys.push_back({"label_values", json_list(grid.label_values())});
    }
    for (const NrrdKey& key : keys) header += key_line(key);
    return header + '\n';
}

void write_arrays(WriteTask& task, Format format) {
    const Grid& grid = task.grid;
    // 3D Slicer takes a segmentation to be in millimetres.
    const bool is_for_slicer = format == Format::seg_nrrd;
    const Placement placement = is_for_slicer ? in_millimetres(grid.placement()) : grid.placement();
    const double unit = is_for_slicer ? grid.millimetres_per_unit().value_or(1) : 1;
    const auto arrays = array_files(task.output, format, grid.kind(), grid.channels());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const DenseArray& array = arrays[i].array;
        const Grid source = arrays[i].is_segmentation ? segmentation_of(grid) : grid;
        std::vector<NrrdKey> keys;
        if (arrays[i].is_segmentation) keys = segment_keys(source, task.output.stem().stem());
        keys.push_back({"grid_description", description_text(task)});
        task.files.add(arrays[i].file, [&](OutputFile& file) {
            file.append(header_of(grid, placement, array, task.mark(i == 0), keys));
            append_gzip(file, "", "", DensePieces(source, array, Order::x_fastest, unit),
                        array.bytes(), task.meter.part(i, arrays.size()));
        });
    }
}

}  // namespace

void write_nrrd(WriteTask& task) { write_arrays(task, Format::nrrd); }
void write_seg_nrrd(WriteTask& task) { write_arrays(task, Format::seg_nrrd); }

}  // namespace voxelize::writing
