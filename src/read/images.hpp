// Decodes the images that textures are made of.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxelize::reading {

struct Image {
    std::int32_t width = 0;
    std::int32_t height = 0;
    std::vector<std::uint8_t> rgba;  ///< sRGB and straight alpha, top row first.
};

/// Told how many bytes an image is about to take. It may throw.
using Reserve = std::function<void(std::uint64_t)>;

/// None if the bytes are damaged or in an unknown format.
std::optional<Image> decode_image(std::string_view bytes, const Reserve& reserve);

/// False if the start of an image shows that it is opaque.
bool may_have_alpha(std::string_view start);

/// Takes out of a PNG the chunks that would have libpng convert its texels.
void remove_color_space(std::string& bytes);

}  // namespace voxelize::reading
