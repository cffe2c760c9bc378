// png: one image for each z layer, seen from above, so that x points right and y up.
#include <cstring>

#include "write/colors.hpp"
#include "write/json.hpp"
#include "write/names.hpp"
#include "write/png_image.hpp"
#include "write/sparse.hpp"

namespace voxelize::writing {
namespace {

/// A mesh that states no unit is taken to be in millimetres, as printers take it.
std::optional<PixelsPerMetre> density_of(const Grid& grid) {
    PixelsPerMetre density{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const double millimetres =
            grid.voxel_size()[axis] * grid.millimetres_per_unit().value_or(1);
        const double pixels = std::round(1000 / millimetres);
        if (pixels < 1 || pixels > INT32_MAX) return std::nullopt;
        density[axis] = static_cast<std::uint32_t>(pixels);
    }
    return density;
}

Pixel pixel_of(const DenseArray& array) {
    return array.flag == nullptr ? Pixel::grey8 : static_cast<Pixel>(array.bytes());
}

/// Turns the array's values into pixels, in place. A set voxel, or a fraction of 1, is white.
void to_pixels(Bytes& values, const DenseArray& array) {
    const std::size_t size = values.size();
    char* const bytes = values.data();
    if (pixel_of(array) == Pixel::grey16) {
        for (std::size_t at = 0; at < size; at += 2) std::swap(bytes[at], bytes[at + 1]);
    } else if (array.bytes() == 1) {
        for (std::size_t at = 0; at < size; ++at) bytes[at] = static_cast<char>(-bytes[at]);
    } else if (array.flag == nullptr) {
        for (std::size_t pixel = 0; pixel < size / sizeof(float); ++pixel) {
            float share = 0;
            std::memcpy(&share, bytes + pixel * sizeof share, sizeof share);
            bytes[pixel] = static_cast<char>(nearest_byte(share * 255));
        }
    }
}

Bytes layer_image(const Grid& grid, const DenseArray& array, std::int32_t z) {
    const auto [width, height, depth] = grid.dims();
    const Pixel pixel = pixel_of(array);
    const std::size_t row_bytes = static_cast<std::size_t>(pixel) * width;
    const std::int32_t band_rows = (1 << 20) / width;
    PngEncoder png(width, height, pixel, density_of(grid));
    Bytes values;
    for (std::int32_t top = height; top > 0; top -= band_rows) {
        const Box band{{0, std::max(0, top - band_rows), z}, {width, top, z + 1}};
        values.resize(band.volume() * array.bytes());
        grid.copy_field_bytes(array.field_name, band, std::as_writable_bytes(std::span(values)),
                              Order::x_fastest);
        to_pixels(values, array);
        for (std::int32_t row = top - band.begin[1]; row-- > 0;) {
            png.add_row(std::string_view(values).substr(row * row_bytes, row_bytes));
        }
    }
    return png.finish();
}

void add_layers(WriteTask& task, const DenseArray& array, const Box& used, const Meter& meter) {
    const Grid& grid = task.grid;
    const std::int32_t depth = grid.dims()[2];
    const Bytes blank = used.end[2] - used.begin[2] < depth ? layer_image(grid, array, depth) : "";
    std::int32_t next = 0;
    make_in_order(
        depth, PieceSize::large, meter,
        [&](std::size_t layer) {
            const auto z = static_cast<std::int32_t>(layer);
            return z < used.begin[2] || z >= used.end[2] ? blank : layer_image(grid, array, z);
        },
        [&](const Bytes& image) {
            task.files.add(layer_file(task.output, array.channel(), next++, depth), image);
        });
}

}  // namespace

void write_png(WriteTask& task) {
    const auto arrays = dense_arrays(task.grid.kind(), task.grid.channels());
    const Box used = set_bounds(task.grid);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        add_layers(task, arrays[i], used, task.meter.part(i, arrays.size()));
    }
    add_sidecar(task, "x-fastest", "uint8");
}

}  // namespace voxelize::writing
