#include "read/obj/mtl.hpp"

#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <sstream>

#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

/// The options of a texture with their numbers spelled plainly. The file's name comes after them.
std::string tidy_texture_options(Scanner& scanner) {
    std::string text;
    while (scanner.has_word() && *scanner.position() == '-') {
        const char* const start = scanner.position();
        const std::string option = lower(scanner.word());
        std::vector<double> numbers;
        if (is_any_keyword(option, "-clamp -blendu -blendv -cc -imfchan -type -colorspace")) {
            const std::string value = lower(scanner.word());
            if (option == "-clamp" && value == "on") text += "-clamp on ";
            if (option == "-imfchan" && is_any_keyword(value, "r g b"))
                text += "-imfchan " + value + ' ';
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
    return text;
}

/// `word` as it is spelled among `spellings`, or nothing.
std::string_view spelled(std::string_view word, std::initializer_list<std::string_view> spellings) {
    const auto found =
        std::ranges::find_if(spellings, [&](auto each) { return lower(each) == lower(word); });
    return found != spellings.end() ? *found : "";
}

/// Three numbers, of which the last given stands for those that are not.
std::string tidy_numbers(Scanner& scanner, double most, bool is_strict) {
    std::string text;
    double value = 0;
    for (int i = 0; i < 3; ++i) {
        Scanner ahead = scanner;
        if (scanner.has_word() && (is_strict || parse_number(ahead.word())))
            value = scanner.number("a colour");
        text += fmt::format(" {:.9f}", std::clamp(value, 0.0, most));
    }
    return text + '\n';
}

MtlMap map_of(const std::string& file, const tinyobj::texture_option_t& options) {
    const std::size_t part = std::string_view("rgb").find(options.imfchan);
    return {file,
            options.clamp,
            {{options.scale[0], options.scale[1]},
             {options.origin_offset[0], options.origin_offset[1]}},
            part != std::string_view::npos ? std::optional(static_cast<TexelPart>(part))
                                           : std::nullopt};
}

/// The statements that the channels need, as tinyobjloader wants them.
std::string tidy_library(Source& library) {
    std::string text;
    Scanner scanner(library, without_padding(library.contents), Continuation::yes);
    for (bool more = scanner.next_word(); more; more = scanner.next_line()) {
        const std::string_view keyword = scanner.word();
        const std::string_view map =
            spelled(keyword, {"map_Kd", "map_d", "map_Pm", "map_Pr", "map_Ke"});
        const std::string_view share = spelled(keyword, {"d", "Pm", "Pr", "Ke"});
        if (is_keyword(keyword, "newmtl")) {
            // tinyobjloader would make a material that says nothing black or grey, and smooth.
            text += fmt::format("newmtl {}\nKd 1 1 1\nPr 1\n", scanner.name());
        } else if (!map.empty()) {
            text += fmt::format("{} {}", map, tidy_texture_options(scanner));
            text += scanner.name() + '\n';
        } else if (is_keyword(keyword, "kd") && scanner.has_word() &&
                   !is_letter(*scanner.position())) {
            text += "Kd" + tidy_numbers(scanner, 255, true);
        } else if (Scanner ahead = scanner; !share.empty() && ahead.has_word() &&
                                            !is_letter(*ahead.position()) &&
                                            parse_number(ahead.word())) {
            text += std::string(share) + tidy_numbers(scanner, 1, false);
        }
    }
    scanner.commas().settle(library, library.contents);
    return text;
}

}  // namespace

std::vector<MtlMaterial> parse_mtl(Source& library) {
    std::string decoded;
    decode_contents(library, decoded);
    std::istringstream text(tidy_library(library));
    library.contents = {};

    std::map<std::string, int> numbers;
    std::vector<tinyobj::material_t> parsed;
    std::string ignored;
    tinyobj::LoadMtl(&numbers, &parsed, &text, &ignored, &ignored);
    std::vector<MtlMaterial> materials;
    for (const tinyobj::material_t& material : parsed) {
        Color color{material.diffuse[0], material.diffuse[1], material.diffuse[2]};
        Color emissive{material.emission[0], material.emission[1], material.emission[2]};
        linear_from_unscaled_srgb(color);
        linear_from_unscaled_srgb(emissive);
        materials.push_back({material.name, color, emissive, material.dissolve, material.metallic,
                             material.roughness,
                             map_of(material.diffuse_texname, material.diffuse_texopt),
                             map_of(material.alpha_texname, material.alpha_texopt),
                             map_of(material.metallic_texname, material.metallic_texopt),
                             map_of(material.roughness_texname, material.roughness_texopt),
                             map_of(material.emissive_texname, material.emissive_texopt)});
    }
    return materials;
}

std::vector<std::string> mtl_texture_names(Source& library) {
    std::string decoded;
    library.contents = decode_text(library.contents, decoded);
    std::vector<std::string> names;
    Scanner scanner(library, without_padding(library.contents), Continuation::yes);
    for (bool more = scanner.next_word(); more; more = scanner.next_line()) {
        const std::string keyword = lower(scanner.word());
        if (keyword.starts_with("map_") || is_any_keyword(keyword, "bump disp decal refl norm")) {
            tidy_texture_options(scanner);
            names.push_back(scanner.name());
        }
    }
    library.contents = {};
    return names;
}

}  // namespace voxelize::reading
