// STEP and IGES, which Open CASCADE cuts into triangles in a helper program.
#include <fmt/format.h>

#include "read/formats.hpp"
#include "read/helper.hpp"
#include "read/imported.hpp"
#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

/// Unlike the others it is a file of its own, since most builds lack it.
constexpr Helper cad_helper{"Open CASCADE", "libTKernel", "voxelize_cad", nullptr,
                            "export the model again, or as STL"};

}  // namespace

bool is_step(const Opening& opening) {
    return trimmed(opening.text).starts_with("iso-10303-21") && !is_named_stl(opening);
}

bool is_iges(const Opening& opening) {
    // A line's last eight columns have its section and its number.
    const std::string_view line = std::string_view(opening.text).substr(0, 80);
    return line.size() == 80 && line[72] == 's' && line[79] == '1' &&
           line.substr(73, 6).find_first_not_of(" 0") == std::string_view::npos &&
           !is_named_stl(opening);
}

Mesh read_cad(Source& source) {
    const bool is_step = format_of(source).extension.starts_with(".st");
    const std::string_view text = trimmed(without_padding(source.contents));
    // An IGES file's last line is its section T.
    if (is_step ? text.rfind("END-ISO-10303-21") == std::string_view::npos
                : text.size() < 80 || text[text.size() - 8] != 'T')
        source.fail(fmt::format("the file is cut short, or is no {}; {}", is_step ? "STEP" : "IGES",
                                advice_if_cut));
    const ReadOptions& options = source.options();
    const std::string request = fmt::format("{} {} {}", is_step ? "step" : "iges",
                                            options.tolerance, 0.1 / options.resolution);
    // A few bytes of curved faces take as long as many of triangles.
    const std::uint64_t as_large_as = 32 * source.contents.size() + (64 << 20);
    const auto scene = decode_reply<ImportedScene>(
        source, cad_helper, run_helper(source, cad_helper, request, as_large_as));
    return mesh_of_scene(source, scene);
}

}  // namespace voxelize::reading
