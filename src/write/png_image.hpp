// Encoding one PNG image, a row at a time.
#pragma once

#include "write/deflate.hpp"

namespace voxelize::writing {

/// The number is the bytes in a pixel.
enum class Pixel : std::uint8_t { grey8 = 1, grey16 = 2, rgb8 = 3 };

class PngEncoder {
public:
    PngEncoder(std::int32_t width, std::int32_t height, Pixel pixel);

    /// Top row first. 16-bit values are big-endian.
    void add_row(std::string_view pixels);

    /// The whole file.
    Bytes finish();

private:
    Bytes header_;
    Deflater deflater_;
};

}  // namespace voxelize::writing
