// Decodes the images that textures are made of.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "read/source.hpp"

namespace voxelize::reading {

struct Image {
    std::int32_t width = 0;
    std::int32_t height = 0;
    std::vector<std::uint8_t> rgba;  ///< sRGB and straight alpha, top row first.
};

/// None if the bytes are damaged or in an unknown format.
std::optional<Image> decode_image(Source& source, std::string_view bytes);

}  // namespace voxelize::reading
