#include "read/textures.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "read/images.hpp"
#include "read/side_files.hpp"

namespace voxelize::reading {
namespace {

std::uint8_t blended(std::uint8_t srgb, std::uint8_t alpha, float backdrop) {
    const double opacity = alpha / 255.0;
    const double light = opacity * linear_from_srgb(srgb / 255.0) + (1 - opacity) * backdrop;
    const double encoded =
        light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
    return static_cast<std::uint8_t>(std::lround(255 * encoded));
}

Texture without_alpha(const Image& image, const std::optional<Color>& backdrop) {
    const std::size_t texels = image.rgba.size() / 4;
    Texture texture{image.width, image.height, std::vector<std::uint8_t>(3 * texels)};
    for (std::size_t texel = 0; texel < texels; ++texel) {
        const std::uint8_t* const rgba = &image.rgba[4 * texel];
        for (std::size_t c = 0; c < 3; ++c) {
            texture.rgb[3 * texel + c] =
                backdrop && rgba[3] < 255 ? blended(rgba[c], rgba[3], (*backdrop)[c]) : rgba[c];
        }
    }
    return texture;
}

}  // namespace

std::int32_t TextureLoader::from_file(const Source& named_by, std::string_view name) {
    if (is_url(name)) return missing(name, "is a URL, which is never followed");
    const auto file = find_side_file(named_by, name);
    if (!file) return missing(name, "is missing");
    const auto [entry, is_new] = loaded_.try_emplace(*file, -1);
    try {
        if (is_new) entry->second = from_bytes(load_side_file(source_, *file).view(), name);
    } catch (const InputError&) {
        missing(name, "cannot be opened");
    }
    return entry->second;
}

std::int32_t TextureLoader::from_bytes(std::string_view bytes, std::string_view name,
                                       const std::optional<Color>& backdrop) {
    source_.report(0);
    const std::optional<Image> image = decode_image(source_, bytes);
    if (!image) return missing(name, "is damaged or in an unsupported format");
    textures_.push_back(without_alpha(*image, backdrop));
    return static_cast<std::int32_t>(textures_.size() - 1);
}

std::int32_t TextureLoader::missing(std::string_view name, std::string_view why) {
    source_.warn("missing_texture",
                 fmt::format("the texture {} {}, so its faces are plain; supply it as a local PNG "
                             "or JPEG file",
                             quote(name), why));
    return -1;
}

}  // namespace voxelize::reading
