#include "read/gltf/gltf_materials.hpp"

#include <fmt/format.h>

namespace voxelize::reading {
namespace {

Wrap wrap_of(const Json& mode) {
    constexpr std::uint64_t clamp_to_edge = 33071;
    constexpr std::uint64_t mirrored_repeat = 33648;
    const std::uint64_t value = mode.whole(0);
    return value == clamp_to_edge     ? Wrap::clamp
           : value == mirrored_repeat ? Wrap::mirror
                                      : Wrap::repeat;
}

/// Scales, then turns anticlockwise as seen with v pointing down, then moves.
std::array<double, 6> uv_transform_of(const Json& json) {
    const auto offset = json["offset"].numbers<2>({0, 0});
    const auto scale = json["scale"].numbers<2>({1, 1});
    const double cos = std::cos(json["rotation"].number(0));
    const double sin = std::sin(json["rotation"].number(0));
    return {cos * scale[0], sin * scale[1], offset[0], -sin * scale[0], cos * scale[1], offset[1]};
}

float share_of(double number) { return static_cast<float>(std::clamp(number, 0.0, 1.0)); }

}  // namespace

std::string gltf_name(const Json& item, std::string_view kind, std::size_t index) {
    const std::string_view name = item["name"].text("");
    return name.empty() ? fmt::format("{} {}", kind, index) : std::string(name);
}

bool has_alpha_modes(const Json& root) {
    const Json materials = root["materials"];
    for (std::size_t i = 0; i < materials.size(); ++i) {
        if (materials.at(i)["alphaMode"].text("OPAQUE") != "OPAQUE") return true;
    }
    return false;
}

const GltfMaterials::Entry& GltfMaterials::entry(const Json& index) {
    const Json json = index ? index.item_of(data_.root()["materials"]) : index;
    const std::size_t key = index.whole(SIZE_MAX);
    auto found = entries_.find(key);
    if (found != entries_.end()) return found->second;
    // The default material differs from ours only in being metal.
    return entries_
        .emplace(key,
                 index || data_.source().appearance_channels().metallic ? load(json) : Entry{-1})
        .first->second;
}

GltfMaterials::Entry GltfMaterials::load(const Json& json) {
    const Channels wanted = data_.source().appearance_channels();
    const Json glossy = json.extension("KHR_materials_pbrSpecularGlossiness");
    const Json pbr = json["pbrMetallicRoughness"];
    const Json factor = glossy ? glossy["diffuseFactor"] : pbr["baseColorFactor"];
    const Json base = glossy ? glossy["diffuseTexture"] : pbr["baseColorTexture"];

    Material material;
    Entry entry{static_cast<std::int32_t>(appearance_.materials.size())};
    std::ranges::transform(factor.numbers<3>({1, 1, 1}), material.color.begin(), share_of);
    if (wanted.color) {
        const TextureMap map = load_map(base, TexelPart::red, entry);
        material = {material.color, map.texture, map.wrap_u, map.wrap_v};
    }
    const std::string_view mode = wanted.alpha ? json["alphaMode"].text("") : "";
    material.is_masked = mode == "MASK";
    entry.has_alpha = material.is_masked || mode == "BLEND";
    if (entry.has_alpha) {
        material.alpha = factor.size() > 3 ? share_of(factor.at(3).number()) : 1;
        material.alpha_map = load_map(base, TexelPart::alpha, entry);
        if (material.is_masked)
            material.alpha_cutoff =
                static_cast<float>(std::clamp(json["alphaCutoff"].number(0.5), 0.0, 2.0));
    }
    if (wanted.metallic && !glossy) {
        material.metallic = share_of(pbr["metallicFactor"].number(1));
        material.metallic_map = load_map(pbr["metallicRoughnessTexture"], TexelPart::blue, entry);
    }
    if (wanted.roughness && glossy)
        material.roughness = 1 - share_of(glossy["glossinessFactor"].number(1));
    if (wanted.roughness && !glossy) {
        material.roughness = share_of(pbr["roughnessFactor"].number(1));
        material.roughness_map = load_map(pbr["metallicRoughnessTexture"], TexelPart::green, entry);
    }
    if (wanted.emissive) {
        const double strength = std::clamp(
            json.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1), 0.0,
            1e9);
        std::ranges::transform(
            json["emissiveFactor"].numbers<3>({}), material.emissive.begin(),
            [&](double light) { return static_cast<float>(share_of(light) * strength); });
        if (material.emissive != Color{} && json["emissiveTexture"]["index"]) {
            material.emissive_map = load_map(json["emissiveTexture"], TexelPart::red, entry);
            if (material.emissive_map.texture < 0) material.emissive = {};
        }
    }
    appearance_.materials.push_back(material);
    return entry;
}

TextureMap GltfMaterials::load_map(const Json& use, TexelPart part, Entry& entry) {
    if (!use["index"]) return {};
    const Json texture = use["index"].item_of(data_.root()["textures"]);
    TextureMap map{.texture = image_of(texture), .part = part};
    if (const Json index = texture["sampler"]) {
        const Json sampler = index.item_of(data_.root()["samplers"]);
        map.wrap_u = wrap_of(sampler["wrapS"]);
        map.wrap_v = wrap_of(sampler["wrapT"]);
    }
    if (map.texture < 0) return map;
    const Json transform = use.extension("KHR_texture_transform");
    const UvSet set{transform["texCoord"].whole(use["texCoord"].whole(0)),
                    uv_transform_of(transform)};
    map.uv_set =
        static_cast<std::uint8_t>(std::ranges::find(entry.uv_sets, set) - entry.uv_sets.begin());
    if (map.uv_set == entry.uv_sets.size()) entry.uv_sets.push_back(set);
    return map;
}

/// The plain source is a PNG or JPEG, so it comes first. The others are tried for their warning.
std::int32_t GltfMaterials::image_of(const Json& texture) {
    for (const Json& index : {texture["source"], texture.extension("EXT_texture_webp")["source"],
                              texture.extension("KHR_texture_basisu")["source"],
                              texture.extension("EXT_texture_avif")["source"]}) {
        if (!index) continue;
        const auto [entry, is_new] = images_.try_emplace(index.whole());
        if (is_new) entry->second = load_image(index);
        return entry->second;
    }
    return textures_.missing(texture["name"].text("without a name"), "has no image");
}

std::int32_t GltfMaterials::load_image(const Json& index) {
    const Json image = index.item_of(data_.root()["images"]);
    const std::string name = gltf_name(image, "image", index.whole());
    if (const Json view = image["bufferView"])
        return textures_.from_bytes(data_.view(view), name, {}, Gamma::ignored);
    const Json uri = image["uri"];
    if (!uri) return textures_.missing(name, "has no data");
    if (const auto bytes = data_uri_bytes(uri))
        return textures_.from_bytes(bytes->view(), name, {}, Gamma::ignored);
    return textures_.from_file(data_.source(), file_name_in_uri(data_.source(), uri.text()),
                               Gamma::ignored);
}

}  // namespace voxelize::reading
