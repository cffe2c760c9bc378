#include "read/3mf/3mf_properties.hpp"

#include <fmt/format.h>

#include <charconv>

#include "read/scanner.hpp"

namespace voxelize::reading {
namespace {

/// "#RRGGBB" or "#RRGGBBAA", in sRGB. Anything else is opaque white.
std::pair<Color, float> parse_color(std::string_view text) {
    text = trimmed(text);
    std::array<std::uint8_t, 4> bytes{255, 255, 255, 255};
    for (std::size_t i = 0; i < 4 && 2 * i + 3 <= text.size(); ++i) {
        std::from_chars(&text[2 * i + 1], &text[2 * i + 1] + 2, bytes[i], 16);
    }
    const auto light = [&](std::size_t i) { return linear_from_srgb(bytes[i] / 255.0); };
    return {{light(0), light(1), light(2)}, static_cast<float>(bytes[3]) / 255};
}

Wrap wrap_of(std::string_view style) {
    return style == "mirror"                     ? Wrap::mirror
           : style == "clamp" || style == "none" ? Wrap::clamp
                                                 : Wrap::repeat;
}

pugi::xml_node resource(const Model3mf& model, double id) {
    const auto found =
        model.property_groups.find(static_cast<std::uint64_t>(std::clamp(id, 0.0, 1e18)));
    return found == model.property_groups.end() ? pugi::xml_node() : found->second;
}

}  // namespace

Model3mf::Model3mf(const Package& package, std::string_view name) : xml(package, name) {
    if (!is_named(xml.root(), "model")) xml.fail(xml.root(), "a 3MF 'model' is expected");
    for (const pugi::xml_node each : child_named(xml.root(), "resources")) {
        if (is_named(each, "object")) {
            objects.emplace(xml.whole(each, "id"), each);
        } else if (package.source().wants_materials() && !attribute_of(each, "id").empty()) {
            property_groups.emplace(xml.whole(each, "id"), each);
        }
    }
}

std::uint32_t Properties3mf::part_named(std::string_view name, bool shared) {
    if (!package_.source().labels_by(LabelBy::material)) return 0;
    const auto next = static_cast<std::uint32_t>(part_names.size());
    const std::uint32_t part = shared ? shared_parts_.emplace(name, next).first->second : next;
    if (part == next) part_names.emplace_back(name);
    return part;
}

const Properties3mf::Group& Properties3mf::group(const Model3mf& model, double id) {
    const pugi::xml_node node = resource(model, id);
    const auto [entry, is_new] = groups_.try_emplace(node);
    if (!is_new) return entry->second;
    // Layers may hold composites, which hold base materials, and nothing nests further.
    if (++depth_ > 3) model.xml.fail(node, "property groups are nested too deeply");
    Group paints;
    for (const pugi::xml_node item : node) {
        if (is_any_keyword(local_name(item.name()), "base color tex2coord composite multi")) {
            paints.push_back(load_property(model, node, item));
        }
    }
    --depth_;
    return entry->second = std::move(paints);
}

Properties3mf::Paint Properties3mf::property(const Model3mf& model, double id, double index) {
    const Group& paints = group(model, id);
    if (is_index(index, paints.size())) {
        return paints[static_cast<std::size_t>(index)];
    }
    package_.source().warn("missing_material",
                           "some faces name a property that is missing, so they are white");
    return {};
}

Properties3mf::Paint Properties3mf::load_property(const Model3mf& model, pugi::xml_node group,
                                                  pugi::xml_node item) {
    if (is_named(item, "composite")) return composite(model, group, item);
    if (is_named(item, "multi")) return layered(model, group, item);
    if (is_named(item, "tex2coord")) {
        const pugi::xml_node texture = resource(model, model.xml.number(group, "texid"));
        const std::string_view path = attribute_of(texture, "path");
        if (!texture) textures_.missing(attribute_of(group, "texid"), "is missing");
        return {.texture = texture,
                .uv = {static_cast<float>(model.xml.number(item, "u")),
                       static_cast<float>(1 - model.xml.number(item, "v"))},
                .part = part_named(path.substr(path.rfind('/') + 1), true)};
    }
    const bool is_base = is_named(item, "base");
    const std::string_view text = attribute_of(item, is_base ? "displaycolor" : "color");
    const std::string_view name = attribute_of(item, "name");
    const auto [color, alpha] = parse_color(text);
    return {
        .color = color, .alpha = alpha, .part = part_named(name.empty() ? text : name, !is_base)};
}

Properties3mf::Paint Properties3mf::composite(const Model3mf& model, pugi::xml_node group,
                                              pugi::xml_node item) {
    const std::vector<double> indices = model.xml.numbers(group, "matindices");
    const std::vector<double> shares = model.xml.numbers(item, "values");
    Paint paint{.part =
                    part_named(fmt::format("composite {}", attribute_of(item, "values")), false)};
    double total = 0;
    for (std::size_t i = 0; i < std::min(indices.size(), shares.size()); ++i) {
        if (shares[i] <= 0) continue;
        total += shares[i];
        const Color color = property(model, model.xml.number(group, "matid"), indices[i]).color;
        for (std::size_t c = 0; c < 3; ++c) {
            paint.color[c] =
                std::lerp(paint.color[c], color[c], static_cast<float>(shares[i] / total));
        }
    }
    return paint;
}

/// A material has one texture, so of several layers of texture only the top one is kept.
Properties3mf::Paint Properties3mf::layered(const Model3mf& model, pugi::xml_node group,
                                            pugi::xml_node item) {
    const std::vector<double> ids = model.xml.numbers(group, "pids");
    const std::vector<std::string_view> methods = words_of(attribute_of(group, "blendmethods"));
    std::vector<double> indices = model.xml.numbers(item, "pindices");
    indices.resize(ids.size());
    Paint paint;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        Paint layer = property(model, ids[i], indices[i]);
        const bool multiply = i > 0 && i <= methods.size() && methods[i - 1] == "multiply";
        if (i == 0) {
            paint = layer;
        } else if (layer.texture) {
            if (multiply)
                layer.color = paint.color;
            else
                layer.backdrop = paint.texture ? paint.backdrop : paint.color;
            layer.part = paint.part;
            paint = layer;
        } else {
            for (std::size_t c = 0; c < 3; ++c) {
                paint.color[c] = multiply ? paint.color[c] * layer.color[c]
                                          : std::lerp(paint.color[c], layer.color[c], layer.alpha);
            }
            if (!multiply && layer.alpha == 1) paint.texture = {};
        }
    }
    return paint;
}

std::int32_t Properties3mf::material_of(const Paint& paint) {
    // Each backdrop takes a copy of the texture.
    constexpr std::size_t most_backdrops = 16;
    auto& variants = materials_[paint.texture];
    if (const auto found = variants.find(paint.backdrop); found != variants.end())
        return found->second;
    if (variants.size() == most_backdrops) return variants.begin()->second;

    const std::string_view path = attribute_of(paint.texture, "path");
    appearance.materials.push_back(
        {.texture = !paint.texture ? -1
                    : package_.has(path)
                        ? textures_.from_bytes(package_.inflate(path).view(), path, paint.backdrop)
                        : textures_.missing(path, "is missing"),
         .wrap_u = wrap_of(attribute_of(paint.texture, "tilestyleu")),
         .wrap_v = wrap_of(attribute_of(paint.texture, "tilestylev")),
         .blends_in_srgb = true});
    return variants[paint.backdrop] = static_cast<std::int32_t>(appearance.materials.size() - 1);
}

void Properties3mf::paint(const Model3mf& model, pugi::xml_node object, pugi::xml_node triangle,
                          Mesh& mesh) {
    const auto has = [](pugi::xml_node node, const char* name) {
        return !attribute_of(node, name).empty();
    };
    const bool own = has(triangle, "p1");
    const pugi::xml_node holder =
        has(triangle, "pid") && (own || !has(object, "pid")) ? triangle : object;
    if (!has(holder, "pid")) return;
    const double id = model.xml.number(holder, "pid");
    const double first_index = own                     ? model.xml.number(triangle, "p1")
                               : has(object, "pindex") ? model.xml.number(object, "pindex")
                                                       : 0;
    const Paint first = property(model, id, first_index);
    const auto corner = [&](const char* name) {
        return own && has(triangle, name) ? property(model, id, model.xml.number(triangle, name))
                                          : first;
    };

    const std::size_t before = mesh.triangle_count() - 1;
    if (package_.source().labels_by(LabelBy::material)) {
        mesh.parts.triangle_parts.resize(before);
        mesh.parts.triangle_parts.push_back(first.part);
    }
    if (!package_.source().wants_color()) return;
    Appearance& its = mesh.appearance;
    its.corner_colors.resize(9 * before, 1);
    const std::array paints{first, corner("p2"), corner("p3")};
    if (first.texture) its.corner_uvs.resize(6 * before, no_uv);
    if (first.texture || first.color != paints[1].color || first.color != paints[2].color) {
        its.triangle_materials.resize(before, -1);
        its.triangle_materials.push_back(material_of(first));
    }
    for (const Paint& paint : paints) {
        its.corner_colors.insert(its.corner_colors.end(), paint.color.begin(), paint.color.end());
        if (first.texture)
            its.corner_uvs.insert(its.corner_uvs.end(), paint.uv.begin(), paint.uv.end());
    }
}

}  // namespace voxelize::reading
