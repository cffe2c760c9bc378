#include "write/png_image.hpp"

#include <png.h>
#include <zlib.h>

#include <new>

#include "write/mark.hpp"

namespace voxelize::writing {
namespace {

/// Its arguments are valid and it writes to memory, so libpng can fail only for want of that.
template <class Calls>
void call_libpng(png_structp png, Calls calls) {
    if (png == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png)) != 0) throw std::bad_alloc();
    calls();
}

void append(png_structp png, png_bytep bytes, std::size_t count) {
    bool has_room = true;
    try {
        static_cast<Bytes*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), count);
    } catch (const std::bad_alloc&) {
        has_room = false;
    }
    if (!has_room) png_longjmp(png, 1);
}

}  // namespace

// The default handlers would print.
PngEncoder::Handles::Handles()
    : png(png_create_write_struct(
          PNG_LIBPNG_VER_STRING, nullptr,
          [](png_structp failed, png_const_charp) { png_longjmp(failed, 1); },
          [](png_structp, png_const_charp) {})),
      info(png_create_info_struct(png)) {}

PngEncoder::Handles::~Handles() { png_destroy_write_struct(&png, &info); }

PngEncoder::PngEncoder(std::int32_t width, std::int32_t height, Pixel pixel,
                       const std::optional<PixelsPerMetre>& density) {
    png_structp png = handles_.png;
    png_infop info = handles_.info;
    if (info == nullptr) throw std::bad_alloc();
    std::string key = "Software";
    std::string mark(companion_mark);
    png_text text{};
    text.compression = PNG_TEXT_COMPRESSION_NONE;
    text.key = key.data();
    text.text = mark.data();
    call_libpng(png, [&] {
        png_set_write_fn(png, &file_, append, [](png_structp) {});
        png_set_IHDR(png, info, width, height, pixel == Pixel::grey16 ? 16 : 8,
                     pixel == Pixel::rgb8 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY,
                     PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        if (density) png_set_pHYs(png, info, (*density)[0], (*density)[1], PNG_RESOLUTION_METER);
        png_set_text(png, info, &text, 1);
        // Layers are long runs of one value, on which filters and a deep search only cost time.
        png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
        png_set_compression_level(png, Z_BEST_SPEED);
        png_set_compression_strategy(png, pixel == Pixel::grey8 ? Z_RLE : Z_DEFAULT_STRATEGY);
        png_write_info(png, info);
    });
}

void PngEncoder::add_row(std::string_view pixels) {
    call_libpng(handles_.png, [&] {
        png_write_row(handles_.png, reinterpret_cast<png_const_bytep>(pixels.data()));
    });
}

Bytes PngEncoder::finish() {
    call_libpng(handles_.png, [&] { png_write_end(handles_.png, nullptr); });
    return std::move(file_);
}

}  // namespace voxelize::writing
