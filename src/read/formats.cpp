#include "read/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <voxelize/error.hpp>
#include <voxelize/write.hpp>

#include "read/exclude.hpp"
#include "read/finish.hpp"
#include "read/scanner.hpp"

namespace voxelize {
namespace reading {
namespace {

/// The first row that recognises a file reads it, so the surer signs come first.
constexpr std::array formats{
    Format{".glb", false, is_glb, read_glb, glb_references, has_glb_json},
    Format{".3mf", false, is_3mf, read_3mf},
    Format{".ply", true, is_ply, read_ply, ply_references, has_ply_header},
    Format{".fbx", false, is_binary_fbx, read_fbx, fbx_references},
    Format{".3ds", false, is_3ds, read_with_assimp, assimp_references},
    Format{".step", true, is_step, read_cad, step_references},
    Format{".stp", true, is_step, read_cad, step_references},
    Format{".iges", true, is_iges, read_cad},
    Format{".igs", true, is_iges, read_cad},
    Format{".vtk", true, is_vtk, read_vtk},
    Format{".vtp", true, is_vtp, read_vtp},
    Format{".stl", false, is_binary_stl, read_binary_stl},
    Format{".stl", true, is_text_stl, read_text_stl},
    Format{".dae", true, is_dae, read_with_assimp, assimp_references},
    Format{".fbx", true, is_text_fbx, read_fbx, fbx_references},
    Format{".urdf", true, is_urdf, read_urdf, urdf_references},
    Format{".gltf", true, is_gltf, read_gltf, gltf_references},
    Format{".off", true, is_off, read_off},
    Format{".obj", true, is_obj, read_obj, obj_references},
};

std::string extension_of(const std::filesystem::path& file) {
    return lower(file.extension().string());
}

std::string as_extension(std::string_view format) {
    return fmt::format(".{}", lower(format.substr(format.starts_with('.') ? 1 : 0)));
}

Opening opening_of(const Source& source) {
    const std::string& named = source.options().format;
    Opening opening{
        source.contents, named.empty() ? extension_of(source.file()) : as_extension(named), {}, {}};
    // Comments may go on for long before the first word.
    for (std::size_t length = 8192;; length *= 16) {
        std::string storage;
        const std::string_view text = decode_text(source.contents.substr(0, length), storage);
        if (opening.text.empty()) opening.text = lower(text);
        Scanner scanner(source, text);
        scanner.next_word();
        opening.first_word = lower(scanner.word().substr(0, 100));
        if (!opening.first_word.empty() || length >= source.contents.size()) return opening;
    }
}

UpAxis default_up_axis(const std::filesystem::path& mesh_file) {
    return is_any_keyword(extension_of(mesh_file), ".stl .3mf .3ds .vtk .vtp") ? UpAxis::z
                                                                               : UpAxis::y;
}

/// 3D Slicer notes it in a comment or in STL's header.
std::optional<PatientSpace> stated_space(std::string_view contents) {
    const std::string_view start = contents.substr(0, 1024);
    if (start.find("SPACE=RAS") != start.npos) return PatientSpace::ras;
    if (start.find("SPACE=LPS") != start.npos) return PatientSpace::lps;
    return std::nullopt;
}

}  // namespace

bool is_named_stl(const Opening& opening) {
    return opening.extension == ".stl" && is_binary_stl(opening);
}

bool has_xml_root(const Opening& opening, std::string_view tag) {
    return trimmed(opening.text).starts_with('<') && opening.text.find(tag) != std::string::npos &&
           !is_named_stl(opening);
}

void check_format_name(std::string_view name) {
    if (name.empty() || std::ranges::count(formats, as_extension(name), &Format::extension) > 0)
        return;
    std::set<std::string_view> names;
    for (const Format& format : formats) names.insert(format.extension.substr(1));
    throw OptionError(
        fmt::format("unknown mesh format {}; use one of: {}", quote(name), fmt::join(names, ", ")));
}

const Format& format_of(const Source& source) {
    if (source.contents.empty()) source.fail(fmt::format("the file is empty; {}", advice_if_cut));
    const Opening opening = opening_of(source);
    if (const auto refusal = foreign_by_contents(opening)) source.fail(*refusal);
    for (const Format& format : formats) {
        if (format.recognises(opening)) return format;
    }
    if (const auto refusal = foreign_by_extension(opening.extension)) source.fail(*refusal);

    // The reader that the name suggests can best say what is wrong.
    const Format* suggested = nullptr;
    const bool is_text = !has_binary_data(opening.text);
    for (const Format& format : formats) {
        if (format.extension != opening.extension) continue;
        if (suggested == nullptr || format.is_text == is_text) suggested = &format;
    }
    if (suggested != nullptr) return *suggested;
    source.fail(
        "this is not a mesh in a known format; use OBJ, STL, PLY, OFF, glTF, GLB, 3MF, DAE, FBX, "
        "3DS, STEP, IGES, URDF, VTK or VTP");
}

Mesh read_contents(Source& source) {
    const Format& format = format_of(source);
    std::string decoded;
    if (format.is_text) decode_contents(source, decoded);
    Mesh mesh = format.read(source);
    exclude_by_name(source, format, mesh);
    if (!mesh.frame.space) mesh.frame.space = stated_space(source.contents);
    // Only a format that states nothing goes by its name.
    const bool is_named = source.file() != name_in_memory && source.options().format.empty() &&
                          !mesh.frame.millimetres_per_unit;
    if (!mesh.frame.up) {
        mesh.frame.up = default_up_axis(is_named ? source.file().native()
                                                 : fmt::format("a{}", format.extension));
    }
    finish_mesh(source, mesh);
    return mesh;
}

}  // namespace reading

bool has_mesh_extension(const std::filesystem::path& file) {
    return std::ranges::count(reading::formats, reading::extension_of(file),
                              &reading::Format::extension) > 0;
}

}  // namespace voxelize
