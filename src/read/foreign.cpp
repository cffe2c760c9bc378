// Files that people take for readable meshes, so that they can be called what they are.
#include <fmt/format.h>

#include "read/formats.hpp"
#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

using namespace std::string_view_literals;

struct Foreign {
    std::string_view what;
    std::string_view advice;
    std::string_view extensions;
    std::array<std::string_view, 3> starts;  ///< In lower case.
    std::string_view xml_root = {};
};

constexpr std::string_view convert = "export the model as glTF or STL";
constexpr std::string_view unpack = "unpack it first";

constexpr std::array foreign_files{
    Foreign{"a Git LFS pointer, not the mesh itself",
            "run 'git lfs pull'",
            "",
            {"version https://git-lfs"}},
    Foreign{"a web page (HTML), not a mesh",
            "download the raw file instead",
            ".htm .html",
            {"<!doctype html", "<head", "<body"},
            "<html"},
    Foreign{"a USD file, which is not supported",
            convert,
            ".usd .usda .usdc .usdz",
            {"#usda ", "pxr-usdc"}},
    Foreign{
        "a Blender file, which is not supported", convert, ".blend", {"blender-v", "blender_v"}},
    Foreign{"an AMF file, which is not supported", convert, ".amf", {}, "<amf"},
    Foreign{
        "a 3D file of a kind that is not supported",
        convert,
        ".3dm .abc .brep .c4d .f3d .fcstd .ifc .lwo .ma .max .mb .scad .skp .sldasm .sldprt .vrml "
        ".wrl .x3d .x_t",
        {}},
    Foreign{"a gzip archive", unpack, ".gz", {"\x1F\x8B\x08"}},
    Foreign{"a compressed archive",
            unpack,
            ".7z .rar .zst .xz .bz2",
            {"7z\xBC\xAF", "rar!\x1A", "\x28\xB5\x2F\xFD"}},
    Foreign{"a macOS resource fork, not a mesh",
            "use the file whose name lacks the '._'",
            "",
            {"\0\x05\x16\x07"sv}},
};

std::string refusal(const Foreign& foreign) {
    return fmt::format("this is {}; {}", foreign.what, foreign.advice);
}

}  // namespace

std::optional<std::string> foreign_by_contents(const Opening& opening) {
    if (is_named_stl(opening)) return std::nullopt;
    const std::string_view text = trimmed(opening.text);
    for (const Foreign& foreign : foreign_files) {
        const auto matches = [&](std::string_view start) {
            return !start.empty() && text.starts_with(start);
        };
        const bool has_root = !foreign.xml_root.empty() && text.starts_with('<') &&
                              text.find(foreign.xml_root) != std::string_view::npos;
        if (has_root || std::ranges::any_of(foreign.starts, matches)) return refusal(foreign);
    }
    return std::nullopt;
}

std::optional<std::string> foreign_by_extension(std::string_view extension) {
    for (const Foreign& foreign : foreign_files) {
        if (is_any_keyword(extension, foreign.extensions)) return refusal(foreign);
    }
    return std::nullopt;
}

bool is_unreadable_model(const std::filesystem::path& file) {
    return std::ranges::any_of(foreign_files, [&](const Foreign& foreign) {
        return foreign.advice == convert &&
               is_any_keyword(file.extension().native(), foreign.extensions);
    });
}

}  // namespace voxelize::reading
