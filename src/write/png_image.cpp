#include "write/png_image.hpp"

namespace voxelize::writing {
namespace {

Bytes chunk(std::string_view type, std::string_view content) {
    const Bytes body = Bytes(type).append(content);
    return big_endian(static_cast<std::uint32_t>(content.size())) + body + big_endian(crc_of(body));
}

}  // namespace

PngEncoder::PngEncoder(std::int32_t width, std::int32_t height, Pixel pixel)
    : header_(big_endian(width) + big_endian(height)),
      deflater_(Deflater::Framing::zlib, static_cast<std::size_t>(pixel)) {
    const std::uint8_t bit_depth = pixel == Pixel::grey16 ? 16 : 8;
    const std::uint8_t color_type = pixel == Pixel::rgb8 ? 2 : 0;
    constexpr std::array<std::uint8_t, 3> default_methods{};
    put(header_, bit_depth, color_type, default_methods);
}

void PngEncoder::add_row(std::string_view pixels) {
    constexpr std::string_view no_filter{"\0", 1};
    deflater_.add(no_filter);
    deflater_.add(pixels);
}

Bytes PngEncoder::finish() {
    constexpr std::size_t largest_chunk = 1 << 20;
    const Bytes data = deflater_.finish();
    Bytes file = "\x89PNG\r\n\x1A\n" + chunk("IHDR", header_);
    for (std::size_t at = 0; at < data.size(); at += largest_chunk) {
        file += chunk("IDAT", std::string_view(data).substr(at, largest_chunk));
    }
    return file + chunk("IEND", {});
}

}  // namespace voxelize::writing
