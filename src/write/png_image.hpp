// Encoding one PNG image with libpng, a row at a time.
#pragma once

#include <optional>

#include "write/bytes.hpp"

struct png_struct_def;
struct png_info_def;

namespace voxelize::writing {

/// The number is the bytes in a pixel.
enum class Pixel : std::uint8_t { grey8 = 1, grey16 = 2, rgb8 = 3 };

/// Along x and y.
using PixelsPerMetre = std::array<std::uint32_t, 2>;

class PngEncoder {
public:
    PngEncoder(std::int32_t width, std::int32_t height, Pixel pixel,
               const std::optional<PixelsPerMetre>& density = {});

    /// Top row first. 16-bit values are big-endian.
    void add_row(std::string_view pixels);

    /// The whole file.
    Bytes finish();

private:
    struct Handles {
        Handles();
        Handles(const Handles&) = delete;
        Handles& operator=(const Handles&) = delete;
        ~Handles();

        png_struct_def* png;
        png_info_def* info;
    };

    Bytes file_;
    Handles handles_;
};

}  // namespace voxelize::writing
