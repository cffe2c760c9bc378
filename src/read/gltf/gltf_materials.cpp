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

}  // namespace

std::string gltf_name(const Json& item, std::string_view kind, std::size_t index) {
    const std::string_view name = item["name"].text("");
    return name.empty() ? fmt::format("{} {}", kind, index) : std::string(name);
}

const GltfMaterials::Entry& GltfMaterials::entry(const Json& index) {
    const Json json = index.item_of(data_.root()["materials"]);
    auto found = entries_.find(index.whole());
    if (found == entries_.end()) found = entries_.emplace(index.whole(), load(json)).first;
    return found->second;
}

GltfMaterials::Entry GltfMaterials::load(const Json& json) {
    const Json glossy = json.extension("KHR_materials_pbrSpecularGlossiness");
    const Json metallic = json["pbrMetallicRoughness"];
    const Json factor = glossy ? glossy["diffuseFactor"] : metallic["baseColorFactor"];
    const Json use = glossy ? glossy["diffuseTexture"] : metallic["baseColorTexture"];

    Material material;
    std::ranges::transform(factor.numbers<3>({1, 1, 1}), material.color.begin(), [](double light) {
        return static_cast<float>(std::clamp(light, 0.0, 1.0));
    });
    Entry entry{static_cast<std::int32_t>(appearance_.materials.size())};
    if (use["index"]) {
        const Json texture = use["index"].item_of(data_.root()["textures"]);
        material.texture = image_of(texture);
        if (const Json index = texture["sampler"]) {
            const Json sampler = index.item_of(data_.root()["samplers"]);
            material.wrap_u = wrap_of(sampler["wrapS"]);
            material.wrap_v = wrap_of(sampler["wrapT"]);
        }
        const Json transform = use.extension("KHR_texture_transform");
        if (material.texture >= 0)
            entry.uv_set = transform["texCoord"].whole(use["texCoord"].whole(0));
        entry.uv_transform = uv_transform_of(transform);
    }
    appearance_.materials.push_back(material);
    return entry;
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
    if (const Json view = image["bufferView"]) return textures_.from_bytes(data_.view(view), name);
    const Json uri = image["uri"];
    if (!uri) return textures_.missing(name, "has no data");
    if (const auto bytes = data_uri_bytes(uri)) return textures_.from_bytes(bytes->view(), name);
    return textures_.from_file(data_.source(), file_name_in_uri(data_.source(), uri.text()));
}

}  // namespace voxelize::reading
