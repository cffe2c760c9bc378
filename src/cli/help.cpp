#include <fmt/format.h>

#include <algorithm>

#include "cli/settings.hpp"
#include "options/option_table.hpp"

namespace voxelize::cli {
namespace {

constexpr std::size_t help_column = 25;
constexpr std::size_t page_width = 80;

constexpr std::string_view introduction =
    R"(Turns triangle meshes into voxel grids, exactly, on a GPU or on the CPU.

Usage: voxelize INPUT... [options]

An input is an OBJ, STL, PLY, OFF, glTF, GLB, 3MF, DAE, FBX or 3DS file, or a
folder that is searched for them. It may also be a grid to convert: VDB, npy,
raw, npz, NRRD, NIfTI, binvox or vox. Defaults are in [brackets].
)";

constexpr std::string_view examples = R"(
Exit status: 0 if all is done, 1 if a file failed, 2 for a wrong command line.

Examples:
  voxelize bunny.obj --res 256
  voxelize part.stl --voxel-size 0.2 --mode solid -o part.raw
  voxelize bunny.obj --mode sdf --band 4 --preview
  voxelize truck.glb --res 128 --channels color -o truck.vox
  voxelize parts/ --merge --mode solid --channels label -o assembly.nrrd
  voxelize chair.glb --to-up z --normalize 1 --res 64 -o chair.npy
  voxelize organs.nii.gz -o organs.glb
  voxelize models/ -o grids/ --format npy --res 64 --skip-existing --json
)";

/// Breaks `text` at its line ends and between words, with later lines under the first.
std::string wrapped(std::string_view text) {
    constexpr std::size_t room = page_width - help_column;
    std::string lines;
    while (true) {
        std::size_t length = std::min(text.find('\n'), text.size());
        if (length > room) length = text.rfind(' ', room);
        // A default stays in one piece.
        const std::size_t bracket = text.rfind(" [", length);
        if (bracket < length && text.find(']', bracket) > length) length = bracket;
        lines += fmt::format("{}\n", text.substr(0, length));
        if (length >= text.size()) return lines;
        text.remove_prefix(length + 1);
        lines.append(help_column, ' ');
    }
}

std::string row_help(const OptionRow& row) {
    std::string left = "  ";
    for (const char letter : row.names) {
        left += letter;
        if (letter == ',') left += ' ';
    }
    if (!row.is_flag()) left += fmt::format(" {}", row.value);
    const bool fits = left.size() + 2 <= help_column;
    left +=
        fits ? std::string(help_column - left.size(), ' ') : '\n' + std::string(help_column, ' ');
    return left + wrapped(row.help);
}

}  // namespace

std::string options_help() {
    std::string help;
    for (const OptionGroup& group : option_groups()) {
        help += fmt::format("\n{}:\n", group.title);
        for (const OptionRow& row : group.rows) help += row_help(row);
    }
    return help;
}

std::string help_text() { return fmt::format("{}{}{}", introduction, options_help(), examples); }

}  // namespace voxelize::cli
