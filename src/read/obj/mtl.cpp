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
    return text;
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
            text += "map_Kd " + tidy_texture_options(scanner);
            text += scanner.name() + '\n';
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
        const tinyobj::texture_option_t& map = material.diffuse_texopt;
        Color color{material.diffuse[0], material.diffuse[1], material.diffuse[2]};
        linear_from_unscaled_srgb(color);
        const UvMap uv_map{{map.scale[0], map.scale[1]},
                           {map.origin_offset[0], map.origin_offset[1]}};
        materials.push_back(
            {as_utf8(material.name), color, material.diffuse_texname, map.clamp, uv_map});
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
