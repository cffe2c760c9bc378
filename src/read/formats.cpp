#include "read/formats.hpp"

#include <fmt/format.h>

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
    Format{".stl", false, is_binary_stl, read_binary_stl},
    Format{".stl", true, is_text_stl, read_text_stl},
    Format{".gltf", true, is_gltf, read_gltf, gltf_references},
    Format{".off", true, is_off, read_off},
    Format{".obj", true, is_obj, read_obj, obj_references},
};

std::string extension_of(const std::filesystem::path& file) {
    return lower(file.extension().string());
}

Opening opening_of(const Source& source) {
    Opening opening{source.contents, extension_of(source.file()), {}, {}};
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

}  // namespace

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
    source.fail("this is not a mesh in a known format; use OBJ, STL, PLY, OFF, glTF, GLB or 3MF");
}

Mesh read_contents(Source& source) {
    const Format& format = format_of(source);
    std::string decoded;
    if (format.is_text) decode_contents(source, decoded);
    Mesh mesh = format.read(source);
    finish_mesh(source, mesh);
    return mesh;
}

}  // namespace reading

bool has_mesh_extension(const std::filesystem::path& file) {
    return std::ranges::count(reading::formats, reading::extension_of(file),
                              &reading::Format::extension) > 0;
}

}  // namespace voxelize
