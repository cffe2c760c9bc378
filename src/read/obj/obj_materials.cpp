#include "read/obj/obj_materials.hpp"

#include <fmt/format.h>

#include <set>
#include <voxelize/error.hpp>

#include "read/encoding.hpp"
#include "read/formats.hpp"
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

struct Definition : MtlMaterial {
    fs::path library;
};

void read_library(Source& source, const fs::path& file, std::map<std::string, Definition>& found) {
    const ReadOptions options;
    Source library(file, options);
    const Bytes bytes = load_side_file(source, file);
    library.contents = bytes.view();
    for (const MtlMaterial& material : parse_mtl(library)) {
        found.try_emplace(material.name, Definition{material, file});
    }
    for (const Warning& warning : library.take_warnings()) {
        source.warn(warning.code,
                    fmt::format("in {}, {}", quote(file.filename().string()), warning.message));
    }
}

Material material_of(const Definition& definition, TextureLoader& textures) {
    const Wrap wrap = definition.clamp ? Wrap::clamp : Wrap::repeat;
    Material material{.color = definition.color, .wrap_u = wrap, .wrap_v = wrap};
    if (definition.texture.empty()) return material;
    const ReadOptions options;
    Source library(definition.library, options);
    library.folder = definition.library.parent_path();
    library.given = textures.source().given;
    material.texture = textures.from_file(library, definition.texture);
    // Maya writes black where a texture gives the colour.
    if (material.color == Color{}) material.color = white;
    return material;
}

/// It looks for one rare letter, which is many times quicker than going through the lines.
std::vector<std::string> mtllib_statements(const Source& source) {
    constexpr std::string_view keyword = "mtllib";
    const std::string_view text = without_padding(source.contents);
    std::vector<std::string> statements;
    for (const char first : {'m', 'M'}) {
        for (auto at = text.find(first); at != text.npos; at = text.find(first, at + 1)) {
            if (!is_keyword(text.substr(at, keyword.size()), keyword)) continue;
            Scanner scanner(source, text.substr(at + keyword.size()), Continuation::yes);
            statements.push_back(scanner.name());
            at = std::max<std::size_t>(at, scanner.position() - text.data() - 1);
        }
    }
    return statements;
}

void add_textures_of(const Source& source, const fs::path& file, Paths& found) {
    Source library(file, source.options());
    library.folder = file.parent_path();
    library.listings = source.listings;
    library.given = source.given;
    try {
        const Bytes bytes = load_side_file(source, file);
        library.contents = bytes.view();
        for (const std::string& name : mtl_texture_names(library)) {
            if (auto texture = find_side_file(library, name)) found.push_back(std::move(*texture));
        }
    } catch (const InputError&) {
        return;  // The other libraries may still be read.
    }
}

}  // namespace

void obj_references(Source& source, Paths& found) {
    for (const fs::path& library : find_libraries(source, mtllib_statements(source))) {
        found.push_back(library);
        add_textures_of(source, library, found);
    }
}

std::vector<UvMap> load_obj_materials(Source& source, std::span<const std::string> statements,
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
