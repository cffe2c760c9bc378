// NRRD: a text header and one gzip stream, whose pieces are compressed in parallel.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "write/deflate.hpp"
#include "write/dense.hpp"
#include "write/json.hpp"

namespace voxelize::writing {
namespace {

/// Readers undo one level of backslashes in a value.
std::string escaped(std::string_view value) {
    std::string text;
    for (const char letter : value) text.append(letter == '\\' ? 2 : 1, letter);
    return text;
}

std::string header_of(const Grid& grid, const DenseArray& array) {
    const bool is_vector = array.components > 1;
    const std::string_view vector_kind = array.is_srgb ? "RGB-color " : "vector ";
    const Vec3& h = grid.voxel_size();
    std::string header = fmt::format(
        "NRRD0004\ntype: {}\ndimension: {}\nspace: left-posterior-superior\nsizes: {}{}\n"
        "space directions: {}({},0,0) (0,{},0) (0,0,{})\nkinds: {}domain domain domain\n"
        "endian: little\nencoding: gzip\nspace origin: ({})\nmode:={}\n",
        array.scalar.nrrd, is_vector ? 4 : 3, is_vector ? "3 " : "", fmt::join(grid.dims(), " "),
        is_vector ? "none " : "", h[0], h[1], h[2], is_vector ? vector_kind : "",
        fmt::join(world_position(grid.placement(), 0.5), ","), to_string(grid.mode()));
    if (grid.channels().label) {
        header += "labels:=" + escaped(json_list(grid.label_names(), Alphabet::ascii)) + '\n';
    }
    return header + '\n';
}

struct GzipPiece {
    Bytes compressed;
    std::uint32_t crc = 0;
    std::size_t size = 0;
};

// One member, not one a piece: some readers stop after the first.
void append_gzip(OutputFile& file, const DensePieces& pieces, std::size_t value_bytes,
                 const Meter& meter) {
    constexpr std::array<std::uint8_t, 10> gzip_header{0x1F, 0x8B, Z_DEFLATED, 0, 0,
                                                       0,    0,    0,          0, 255};
    file.append(packed(gzip_header));
    uLong crc = 0;
    compress_in_order(
        pieces, meter,
        [value_bytes](const Bytes& bytes) {
            return GzipPiece{Deflater(Deflater::Framing::none, value_bytes).pause(bytes),
                             crc_of(bytes), bytes.size()};
        },
        [&](const GzipPiece& piece) {
            file.append(piece.compressed);
            crc = crc32_combine(crc, piece.crc, static_cast<z_off_t>(piece.size));
        });
    file.append(
        Deflater(Deflater::Framing::none, value_bytes).finish() +
        packed(static_cast<std::uint32_t>(crc), static_cast<std::uint32_t>(pieces.total_bytes())));
}

}  // namespace

void write_nrrd(WriteTask& task) {
    const auto arrays = dense_arrays(task.grid.mode(), task.grid.channels());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const DenseArray& array = arrays[i];
        task.files.add(channel_file(task.output, array.channel()), [&](OutputFile& file) {
            file.append(header_of(task.grid, array));
            append_gzip(file, DensePieces(task.grid, array, Order::x_fastest), array.bytes(),
                        task.meter.part(i, arrays.size()));
        });
    }
}

}  // namespace voxelize::writing
