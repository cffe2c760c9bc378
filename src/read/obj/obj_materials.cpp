#include "read/obj/obj_materials.hpp"

#include <fmt/format.h>

#include <set>
#include <voxelize/error.hpp>

#include "read/encoding.hpp"
#include "read/formats.hpp"
#include "read/masks.hpp"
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

/// A source whose side files are those of a material library.
Source library_at(const fs::path& file, const Source& mesh) {
    Source library(file, mesh.options());
    library.folder = file.parent_path();
    library.listings = mesh.listings;
    library.given = mesh.given;
    return library;
}

bool color_map_has_alpha(const Source& source, const Definition& its) {
    return file_may_have_alpha(library_at(its.library, source), its.color_map.file);
}

class MaterialMaker {
public:
    MaterialMaker(Source& source, Appearance& appearance)
        : source_(source), appearance_(appearance), textures_(source, appearance.textures) {}

    /// Adds a material, and returns the UV sets that its textures use.
    std::vector<UvMap> add(const Definition& its) {
        sets_.clear();
        const Channels wanted = source_.appearance_channels();
        const auto map_of = [&](bool is_wanted, const MtlMap& map, Gamma gamma) {
            return is_wanted && !map.file.empty() ? load(its.library, map, gamma) : TextureMap{};
        };
        const TextureMap base = map_of(wanted.color, its.color_map, Gamma::heeded);
        Material material{its.color, base.texture, base.wrap_u,   base.wrap_v,
                          its.alpha, its.metallic, its.roughness, its.emissive};
        const bool has_one_image = its.alpha_map.file == its.color_map.file;
        const bool is_colour_too = has_one_image && !its.alpha_map.part;
        material.alpha_map =
            map_of(wanted.alpha, its.alpha_map, is_colour_too ? Gamma::heeded : Gamma::ignored);
        material.metallic_map = map_of(wanted.metallic, its.metallic_map, Gamma::ignored);
        material.roughness_map = map_of(wanted.roughness, its.roughness_map, Gamma::ignored);
        material.emissive_map = map_of(wanted.emissive, its.emissive_map, Gamma::heeded);
        // Exporters write zero where a texture gives the value.
        if (!its.color_map.file.empty() && its.color == Color{}) material.color = white;
        if (!its.emissive_map.file.empty() && its.emissive == Color{}) material.emissive = white;
        if (!its.emissive_map.file.empty() && material.emissive_map.texture < 0)
            material.emissive = {};
        if (material.metallic_map.texture >= 0 && its.metallic == 0) material.metallic = 1;
        if (material.roughness_map.texture >= 0 && its.roughness == 0) material.roughness = 1;
        if (material.alpha_map.texture >= 0) {
            if (its.alpha == 0) material.alpha = 1;
            material.alpha_cutoff = material.alpha / 2;
            if (!its.alpha_map.part)
                masks_.emplace_back(appearance_.materials.size(), has_one_image);
        } else if (wanted.alpha && its.alpha_map.file.empty() &&
                   color_map_has_alpha(source_, its)) {
            imply_mask(material, load(its.library, its.color_map, Gamma::heeded));
        }
        appearance_.materials.push_back(material);
        return sets_;
    }

    /// A `map_d` is its image's alpha. If that has none, it is the grey, unless the image is the
    /// `map_Kd` too.
    void finish() {
        if (masks_.empty()) return;
        decode_textures(source_, appearance_);
        for (const auto& [index, has_one_image] : masks_) {
            Material& material = appearance_.materials[index];
            TextureMap& mask = material.alpha_map;
            if (mask.texture < 0) continue;
            Texture& image = appearance_.textures[mask.texture];
            mask.part = TexelPart::alpha;
            if (image.alpha.empty() && has_one_image) {
                mask = {};
                material.alpha_cutoff = 0;
            } else if (image.alpha.empty()) {
                for (std::size_t at = 0; at < image.rgb.size(); at += 3)
                    image.alpha.push_back(image.rgb[at]);
            }
            if (mask.texture >= 0 && material.texture >= 0 && mask.texture != material.texture &&
                mask.uv_set == 0)
                material.texture = masked(material.texture, mask.texture);
        }
    }

private:
    TextureMap load(const fs::path& file, const MtlMap& map, Gamma gamma) {
        const std::int32_t texture =
            textures_.from_file(library_at(file, source_), map.file, gamma);
        if (texture < 0) return {};
        const auto set =
            static_cast<std::uint8_t>(std::ranges::find(sets_, map.uv_map) - sets_.begin());
        if (set == sets_.size()) sets_.push_back(map.uv_map);
        const Wrap wrap = map.clamp ? Wrap::clamp : Wrap::repeat;
        return {texture, wrap, wrap, set, map.part.value_or(TexelPart::red)};
    }

    /// A copy of a texture whose colours are weighed by another's alpha.
    std::int32_t masked(std::int32_t colors, std::int32_t mask) {
        std::vector<Texture>& textures = appearance_.textures;
        const auto [entry, is_new] = masked_.try_emplace({colors, mask}, textures.size());
        if (!is_new) return entry->second;
        source_.require_memory(2 * textures[colors].rgb.size(), "a texture");
        Texture copy = textures[colors];
        const Texture& from = textures[mask];
        copy.alpha.clear();
        for (std::int64_t y = 0; y < copy.height; ++y) {
            const std::int64_t row =
                (2 * y + 1) * from.height / (std::int64_t{2} * copy.height) * from.width;
            for (std::int64_t x = 0; x < copy.width; ++x)
                copy.alpha.push_back(
                    from.alpha[row + (2 * x + 1) * from.width / (std::int64_t{2} * copy.width)]);
        }
        textures.push_back(std::move(copy));
        return entry->second;
    }

    Source& source_;
    Appearance& appearance_;
    TextureLoader textures_;
    std::vector<UvMap> sets_;
    std::vector<std::pair<std::size_t, bool>> masks_;
    std::map<std::pair<std::int32_t, std::int32_t>, std::int32_t> masked_;
};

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
    Source library = library_at(file, source);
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

std::map<std::string, Definition> read_libraries(Source& source,
                                                 std::span<const std::string> statements) {
    std::map<std::string, Definition> definitions;
    for (const fs::path& file : find_libraries(source, statements)) {
        try {
            read_library(source, file, definitions);
        } catch (const InputError& error) {
            source.warn("missing_material", error.what());
        }
    }
    // Some exporters write `d` the wrong way round, and nobody makes a wholly invisible model.
    const auto is_invisible = [](const auto& entry) { return entry.second.alpha == 0; };
    if (std::ranges::all_of(definitions, is_invisible)) {
        for (auto& [name, definition] : definitions) definition.alpha = 1;
    }
    return definitions;
}

}  // namespace

bool may_have_cut_outs(const Source& source) {
    // Looking for a library that is not named would list the folder of every plain file.
    const std::vector<std::string> statements = mtllib_statements(source);
    if (statements.empty()) return false;
    Source quiet = source;
    return std::ranges::any_of(read_libraries(quiet, statements), [&](const auto& entry) {
        const Definition& its = entry.second;
        return its.alpha == 0 || !its.alpha_map.file.empty() || color_map_has_alpha(source, its);
    });
}

void obj_references(Source& source, Paths& found) {
    for (const fs::path& library : find_libraries(source, mtllib_statements(source))) {
        found.push_back(library);
        add_textures_of(source, library, found);
    }
}

std::vector<std::vector<UvMap>> load_obj_materials(Source& source,
                                                   std::span<const std::string> statements,
                                                   std::span<const std::string> names,
                                                   Appearance& appearance) {
    if (names.empty()) return {};
    const std::map<std::string, Definition> definitions = read_libraries(source, statements);
    std::vector<std::vector<UvMap>> uv_maps;
    MaterialMaker maker(source, appearance);
    for (const std::string& name : names) {
        const auto found = name.empty() ? definitions.end() : definitions.find(name);
        const bool defined = found != definitions.end();
        uv_maps.push_back(maker.add(defined ? found->second : Definition{}));
        if (!defined && !name.empty() && !is_any_keyword(name, "(null) none")) {
            source.warn("missing_material",
                        fmt::format("no library defines the material {}, so its faces are white; "
                                    "check the mtllib statement",
                                    quote(name)));
        }
    }
    maker.finish();
    return uv_maps;
}

}  // namespace voxelize::reading
