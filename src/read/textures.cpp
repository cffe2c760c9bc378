#include "read/textures.hpp"

#include <fmt/format.h>

#include <mutex>
#include <utility>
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

Texture in_planes(const Image& image, const std::optional<Color>& backdrop) {
    const std::size_t texels = image.rgba.size() / 4;
    Texture texture{image.width, image.height, std::vector<std::uint8_t>(3 * texels)};
    bool is_opaque = true;
    for (std::size_t texel = 0; texel < texels; ++texel) {
        const std::uint8_t* const rgba = &image.rgba[4 * texel];
        is_opaque &= rgba[3] == 255;
        for (std::size_t c = 0; c < 3; ++c) {
            texture.rgb[3 * texel + c] =
                backdrop && rgba[3] < 255 ? blended(rgba[c], rgba[3], (*backdrop)[c]) : rgba[c];
        }
    }
    if (is_opaque || backdrop) return texture;
    texture.alpha.resize(texels);
    for (std::size_t texel = 0; texel < texels; ++texel)
        texture.alpha[texel] = image.rgba[4 * texel + 3];
    return texture;
}

/// Each texel is the mean of four, in linear light if they are colours.
Image halved(const Image& image, bool is_srgb) {
    std::array<float, 256> light{};
    for (int code = 0; code < 256; ++code)
        light.at(code) =
            is_srgb ? linear_from_srgb(code / 255.0) : static_cast<float>(code / 255.0);
    Image half{image.width / 2, image.height / 2, {}};
    half.rgba.resize(std::size_t{4} * half.width * half.height);
    const std::size_t row = std::size_t{4} * image.width;
    for (std::size_t i = 0; i < half.rgba.size(); ++i) {
        const std::uint8_t* const own =
            &image.rgba[i / (row / 2) * 2 * row + i % (row / 2) / 4 * 8 + i % 4];
        const float mean =
            (light[own[0]] + light[own[4]] + light[own[row]] + light[own[row + 4]]) / 4;
        half.rgba[i] = static_cast<std::uint8_t>(
            i % 4 == 3 ? (own[0] + own[4] + own[row] + own[row + 4] + 2) / 4
                       : std::ranges::lower_bound(light, mean * 0.996F) - light.begin());
    }
    return half;
}

/// A mesh whose textures would come to over 2^28 texels keeps at least four to a voxel.
Image within_budget(Image image, const Source& source, std::size_t textures, bool is_srgb) {
    const auto texels = [&] { return std::uint64_t{1} * image.width * image.height; };
    while (texels() * textures > 1 << 28 && image.width % 2 == 0 && image.height % 2 == 0 &&
           std::min(image.width, image.height) >= 8 * source.options().resolution)
        image = halved(image, is_srgb);
    return image;
}

void drop_empty_textures(Appearance& appearance) {
    std::vector<std::int32_t> numbers;
    numbers.reserve(appearance.textures.size());
    for (std::int32_t kept = 0; const Texture& texture : appearance.textures)
        numbers.push_back(texture.rgb.empty() ? -1 : kept++);
    std::erase_if(appearance.textures, [](const Texture& texture) { return texture.rgb.empty(); });
    for (Material& material : appearance.materials) {
        // Without its texture, the whole face would glow.
        const std::int32_t glow = material.emissive_map.texture;
        if (glow >= 0 && numbers[glow] < 0) material.emissive = {};
        for_each_texture(material, [&](std::int32_t& texture, std::size_t) {
            if (texture >= 0) texture = numbers[texture];
        });
    }
}

}  // namespace

void decode_textures(Source& source, Appearance& appearance) {
    std::vector<PendingTexture> pending = std::exchange(source.pending_textures, {});
    if (pending.empty()) return;
    std::ranges::stable_sort(pending, std::greater{},
                             [](const PendingTexture& its) { return its.bytes.size(); });
    std::mutex guard;
    std::uint64_t decoding = 0;  // What other threads have asked for may not be taken yet.
    source.for_each(pending.size(), 0, [&](std::size_t i) {
        std::uint64_t own = 0;
        const auto reserve = [&](std::uint64_t bytes) {
            const std::scoped_lock lock(guard);
            source.require_memory(decoding += own = bytes, "a texture");
        };
        std::string bytes = std::move(pending[i].bytes);
        if (!pending[i].heeds_gamma) remove_color_space(bytes);
        if (std::optional<Image> image = decode_image(bytes, reserve)) {
            Texture& texture = appearance.textures[pending[i].index];
            texture = in_planes(
                within_budget(*std::move(image), source, pending.size(), pending[i].heeds_gamma),
                pending[i].backdrop);
            // A colour texture that was opened only for its alpha need not stay in memory.
            const bool is_idle = source.appearance_channels() == Channels{.alpha = true} &&
                                 pending[i].heeds_gamma && texture.alpha.empty();
            if (is_idle) texture = {1, 1, {255, 255, 255}};
        }
        const std::scoped_lock lock(guard);
        decoding -= own;
    });
    std::ranges::sort(pending, {}, &PendingTexture::index);
    for (const PendingTexture& its : pending) {
        if (appearance.textures[its.index].rgb.empty())
            TextureLoader(source, appearance.textures)
                .missing(its.name, "is damaged or in an unsupported format");
    }
    drop_empty_textures(appearance);
}

std::int32_t TextureLoader::from_file(const Source& named_by, std::string_view name, Gamma gamma) {
    if (is_url(name)) return missing(name, "is a URL, which is never followed");
    const auto file = find_side_file(named_by, name);
    if (!file) return missing(name, "is missing");
    const auto [entry, is_new] = loaded_.try_emplace({*file, gamma}, -1);
    try {
        if (is_new)
            entry->second = from_bytes(load_side_file(source_, *file).view(), name, {}, gamma);
    } catch (const InputError&) {
        missing(name, "cannot be opened");
    }
    return entry->second;
}

std::int32_t TextureLoader::from_bytes(std::string_view bytes, std::string_view name,
                                       const std::optional<Color>& backdrop, Gamma gamma) {
    source_.report(0);
    source_.require_memory(bytes.size(), "a texture");
    const auto index = static_cast<std::int32_t>(textures_.size());
    textures_.emplace_back();
    source_.pending_textures.push_back(
        {index, std::string(bytes), std::string(name), backdrop, gamma == Gamma::heeded});
    return index;
}

std::int32_t TextureLoader::missing(std::string_view name, std::string_view why) {
    source_.warn("missing_texture",
                 fmt::format("the texture {} {}, so its faces are plain; supply it as a local PNG "
                             "or JPEG file",
                             quote(name), why));
    return -1;
}

}  // namespace voxelize::reading
