#include "read/mtl.hpp"

#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <set>
#include <sstream>
#include <voxelize/error.hpp>

#include "read/scanner.hpp"
#include "read/side_files.hpp"
#include "read/textures.hpp"

namespace voxelize::reading {
namespace {

namespace fs = std::filesystem;

/// The names of one `mtllib` statement. A space divides them, unless it is escaped or is in the
/// middle of a name that goes on to end in ".mtl".
std::vector<std::string> split_names(std::string_view statement) {
    std::vector<std::string> names(1);
    const bool has_extensions = lower(statement).find(".mtl") != std::string::npos;
    for (const char c : statement) {
        std::string& name = names.back();
        const auto ends_in_mtl = [&] {
            return name.size() >= 4 && is_keyword(name.substr(name.size() - 4), ".mtl");
        };
        if (c == ' ' && name.ends_with('\\')) {
            name.back() = ' ';
        } else if (c == ' ' && !name.empty() && (!has_extensions || ends_in_mtl())) {
            names.emplace_back();
        } else if (c != '"' && (c != ' ' || !name.empty())) {
            name += c;
        }
    }
    return names;
}

std::vector<fs::path> find_libraries(Source& source, std::span<const std::string> statements) {
    std::vector<fs::path> files;
    std::set<std::string> seen;
    for (const std::string& statement : statements) {
        if (!seen.insert(statement).second) continue;
        if (const auto file = find_side_file(source, statement)) {
            files.push_back(*file);
            continue;
        }
        for (const std::string& name : split_names(statement)) {
            if (const auto file = find_side_file(source, name)) {
                files.push_back(*file);
            } else {
                source.warn(
                    "missing_material",
                    fmt::format("the material library {} is missing; put it beside the mesh",
                                quote(name)));
            }
        }
    }
    // Renaming a model and its library together leaves the old name inside.
    const std::string namesake = source.file().stem().string() + ".mtl";
    if (const auto file = files.empty() ? find_side_file(source, namesake) : std::nullopt) {
        files.push_back(*file);
    }
    return files;
}

/// The options of `map_Kd` with their numbers spelled plainly, and then the file's name.
std::string tidy_texture(Scanner& scanner) {
    std::string text;
    while (scanner.has_word() && *scanner.position() == '-') {
        const char* const start = scanner.position();
        const std::string option = lower(scanner.word());
        std::vector<double> numbers;
        if (is_any_keyword(option, "-clamp -blendu -blendv -cc -imfchan -type -colorspace")) {
            if (is_keyword(scanner.word(), "on") && option == "-clamp") text += "-clamp on ";
            continue;
        }
        if (!is_any_keyword(option, "-s -o -t -mm -bm -boost -texres")) {
            scanner.move_to(start);
            break;
        }
        for (Scanner ahead = scanner; numbers.size() < 3 && parse_number(ahead.word());) {
            numbers.push_back(std::clamp(scanner.number("a number"), -1e9, 1e9));
        }
        // tinyobjloader takes three words, whatever they are.
        numbers.resize(2, option == "-s" ? 1 : 0);
        if (is_any_keyword(option, "-s -o")) {
            text += fmt::format("{} {} {} 0 ", option, numbers[0], numbers[1]);
        }
    }
    return text + scanner.name();
}

/// The statements that give colour, as tinyobjloader wants them.
std::string tidy_library(Source& library) {
    std::string text;
    Scanner scanner(library, without_padding(library.contents), Continuation::yes);
    for (bool more = scanner.next_word(); more; more = scanner.next_line()) {
        const std::string_view keyword = scanner.word();
        if (is_keyword(keyword, "newmtl")) {
            // tinyobjloader would make a material with no colour black or grey.
            text += fmt::format("newmtl {}\nKd 1 1 1\n", scanner.name());
        } else if (is_keyword(keyword, "map_kd")) {
            text += fmt::format("map_Kd {}\n", tidy_texture(scanner));
        } else if (is_keyword(keyword, "kd") && scanner.has_word() &&
                   !is_letter(*scanner.position())) {
            double value = 0;
            text += "Kd";
            for (int i = 0; i < 3; ++i) {
                if (scanner.has_word()) value = scanner.number("a colour");
                text += fmt::format(" {:.9f}", std::clamp(value, 0.0, 255.0));
            }
            text += '\n';
        }
    }
    scanner.commas().settle(library, library.contents);
    return text;
}

struct Definition {
    Color color;
    std::string texture;
    bool clamp;
    UvMap uv_map;
    fs::path library;
};

void read_library(Source& source, const fs::path& file, std::map<std::string, Definition>& found) {
    const ReadOptions options;
    Source library(file, options);
    const Bytes bytes = load_side_file(source, file);
    library.contents = bytes.view();
    std::string decoded;
    decode_contents(library, decoded);
    std::istringstream text(tidy_library(library));
    for (const Warning& warning : library.take_warnings()) {
        source.warn(warning.code,
                    fmt::format("in {}, {}", quote(file.filename().string()), warning.message));
    }

    std::map<std::string, int> numbers;
    std::vector<tinyobj::material_t> materials;
    std::string ignored;
    tinyobj::LoadMtl(&numbers, &materials, &text, &ignored, &ignored);
    for (const tinyobj::material_t& material : materials) {
        const tinyobj::texture_option_t& map = material.diffuse_texopt;
        Color color{material.diffuse[0], material.diffuse[1], material.diffuse[2]};
        linear_from_unscaled_srgb(color);
        found.try_emplace(
            as_utf8(material.name),
            Definition{color,
                       material.diffuse_texname,
                       map.clamp,
                       {{map.scale[0], map.scale[1]}, {map.origin_offset[0], map.origin_offset[1]}},
                       file});
    }
}

Material material_of(const Definition& definition, TextureLoader& textures) {
    const Wrap wrap = definition.clamp ? Wrap::clamp : Wrap::repeat;
    Material material{.color = definition.color, .wrap_u = wrap, .wrap_v = wrap};
    if (definition.texture.empty()) return material;
    const ReadOptions options;
    Source library(definition.library, options);
    library.folder = definition.library.parent_path();
    material.texture = textures.from_file(library, definition.texture);
    // Maya writes black where a texture gives the colour.
    if (material.color == Color{}) material.color = white;
    return material;
}

}  // namespace

std::vector<UvMap> load_mtl(Source& source, std::span<const std::string> statements,
                            std::span<const std::string> names, Appearance& appearance) {
    if (names.empty()) return {};
    std::map<std::string, Definition> definitions;
    for (const fs::path& file : find_libraries(source, statements)) {
        try {
            read_library(source, file, definitions);
        } catch (const InputError& error) {
            source.warn("missing_material", error.what());
        }
    }

    std::vector<UvMap> uv_maps;
    TextureLoader textures(source, appearance.textures);
    for (const std::string& name : names) {
        const auto found = name.empty() ? definitions.end() : definitions.find(as_utf8(name));
        const bool defined = found != definitions.end();
        appearance.materials.push_back(defined ? material_of(found->second, textures) : Material{});
        uv_maps.push_back(defined ? found->second.uv_map : UvMap{});
        if (!defined && !name.empty() && !is_any_keyword(name, "(null) none")) {
            source.warn("missing_material",
                        fmt::format("no library defines the material {}, so its faces are white; "
                                    "check the mtllib statement",
                                    quote(name)));
        }
    }
    return uv_maps;
}

}  // namespace voxelize::reading
