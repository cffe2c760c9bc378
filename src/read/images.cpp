#include "read/images.hpp"

#include <climits>
#include <csetjmp>
#include <cstdio>
#include <cstring>
#include <memory>

#include "read/bytes.hpp"

// libjpeg's header needs <cstdio> before it.
#include <jpeglib.h>
#include <png.h>

#ifdef VOXELIZE_HAS_STB
#include <stb_image.h>
#endif
#ifdef VOXELIZE_HAS_WEBP
#include <webp/decode.h>
#endif

namespace voxelize::reading {
namespace {

const unsigned char* unsigned_data(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// Sizes the image, unless its header declares more texels than the file's bytes can hold.
bool prepare(const Reserve& reserve, Image& image, std::uint64_t width, std::uint64_t height,
             std::string_view bytes) {
    constexpr std::uint64_t longest_side = 1 << 16;
    constexpr std::uint64_t most_texels_a_byte = 8 * 1032;  // One-bit texels under deflate.
    if (width == 0 || height == 0 || std::max(width, height) > longest_side ||
        width * height > std::max(std::uint64_t{1} << 22, most_texels_a_byte * bytes.size())) {
        return false;
    }
    reserve(8 * width * height);
    image.width = static_cast<std::int32_t>(width);
    image.height = static_cast<std::int32_t>(height);
    image.rgba.resize(4 * width * height);
    return true;
}

bool decode_png(const Reserve& reserve, std::string_view bytes, Image& image) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    const std::unique_ptr<png_image, void (*)(png_image*)> cleanup(&png, png_image_free);
    if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0 ||
        !prepare(reserve, image, png.width, png.height, bytes)) {
        return false;
    }
    png.format = PNG_FORMAT_RGBA;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    return png_image_finish_read(&png, nullptr, image.rgba.data(), 0, nullptr) != 0;
}

/// libjpeg reports an error by a long jump, so what needs destroying lives outside `decode`.
class JpegDecoder {
public:
    JpegDecoder() {
        jpeg_.err = jpeg_std_error(&errors_);
        jpeg_.client_data = this;
        errors_.output_message = [](j_common_ptr) {};
        errors_.error_exit = [](j_common_ptr jpeg) {
            std::longjmp(static_cast<JpegDecoder*>(jpeg->client_data)->on_error_, 1);
        };
    }
    JpegDecoder(const JpegDecoder&) = delete;
    JpegDecoder& operator=(const JpegDecoder&) = delete;
    ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

    bool decode(const Reserve& reserve, std::string_view bytes, Image& image) {
        if (setjmp(on_error_) != 0) return false;
        jpeg_create_decompress(&jpeg_);
        jpeg_mem_src(&jpeg_, unsigned_data(bytes), bytes.size());
        jpeg_read_header(&jpeg_, TRUE);
        if (!prepare(reserve, image, jpeg_.image_width, jpeg_.image_height, bytes)) return false;
        jpeg_.out_color_space = JCS_EXT_RGBA;
        jpeg_start_decompress(&jpeg_);
        while (jpeg_.output_scanline < jpeg_.output_height) {
            JSAMPROW row = &image.rgba[std::size_t{4} * image.width * jpeg_.output_scanline];
            if (jpeg_read_scanlines(&jpeg_, &row, 1) == 0) return false;
        }
        return true;
    }

private:
    jpeg_decompress_struct jpeg_{};
    jpeg_error_mgr errors_{};
    std::jmp_buf on_error_{};
};

bool decode_other([[maybe_unused]] const Reserve& reserve, [[maybe_unused]] std::string_view bytes,
                  [[maybe_unused]] Image& image) {
    [[maybe_unused]] int width = 0;
    [[maybe_unused]] int height = 0;
#ifdef VOXELIZE_HAS_WEBP
    if (WebPGetInfo(unsigned_data(bytes), bytes.size(), &width, &height) != 0) {
        return prepare(reserve, image, width, height, bytes) &&
               WebPDecodeRGBAInto(unsigned_data(bytes), bytes.size(), image.rgba.data(),
                                  image.rgba.size(), 4 * width) != nullptr;
    }
#endif
#ifdef VOXELIZE_HAS_STB
    const auto size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
    int channels = 0;
    // A BMP that is stored top row first declares a negative height.
    if (stbi_info_from_memory(unsigned_data(bytes), size, &width, &height, &channels) != 0 &&
        prepare(reserve, image, width, std::abs(std::int64_t{height}), bytes)) {
        const std::unique_ptr<stbi_uc, void (*)(void*)> texels(
            stbi_load_from_memory(unsigned_data(bytes), size, &width, &height, &channels, 4),
            stbi_image_free);
        if (!texels || width != image.width || height != image.height) return false;
        std::memcpy(image.rgba.data(), texels.get(), image.rgba.size());
        return true;
    }
#endif
    return false;
}

}  // namespace

bool may_have_alpha(std::string_view start) {
    if (!start.starts_with("\x89PNG")) return !start.starts_with("\xFF\xD8");
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    const std::unique_ptr<png_image, void (*)(png_image*)> cleanup(&png, png_image_free);
    return png_image_begin_read_from_memory(&png, start.data(), start.size()) == 0 ||
           (png.format & PNG_FORMAT_FLAG_ALPHA) != 0;
}

void remove_color_space(std::string& bytes) {
    if (!bytes.starts_with("\x89PNG")) return;
    constexpr std::size_t framing = 12;
    std::string kept = bytes.substr(0, 8);
    std::size_t at = kept.size();
    while (at + framing <= bytes.size() && bytes.compare(at + 4, 4, "IDAT") != 0) {
        const std::size_t size =
            std::min(framing + load<std::uint32_t>(&bytes[at], true), bytes.size() - at);
        const std::string_view type(&bytes[at + 4], 4);
        if (type != "gAMA" && type != "iCCP" && type != "cHRM" && type != "cICP")
            kept.append(bytes, at, size);
        at += size;
    }
    if (kept.size() != at) bytes.replace(0, at, kept);
}

std::optional<Image> decode_image(std::string_view bytes, const Reserve& reserve) {
    Image image;
    const bool decoded = bytes.starts_with("\x89PNG") ? decode_png(reserve, bytes, image)
                         : bytes.starts_with("\xFF\xD8")
                             ? JpegDecoder().decode(reserve, bytes, image)
                             : decode_other(reserve, bytes, image);
    return decoded ? std::optional(std::move(image)) : std::nullopt;
}

}  // namespace voxelize::reading
