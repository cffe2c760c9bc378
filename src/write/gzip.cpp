#include "write/gzip.hpp"

#include "write/deflate.hpp"

namespace voxelize::writing {
namespace {

struct GzipPiece {
    Bytes compressed;
    std::uint32_t crc = 0;
    std::size_t size = 0;
};

}  // namespace

// One member, not one a piece: some readers stop after the first.
void append_gzip(OutputFile& file, std::string_view comment, std::string_view prefix,
                 const DensePieces& pieces, std::size_t value_bytes, const Meter& meter) {
    const std::uint8_t flags = comment.empty() ? 0 : 16;
    const std::array<std::uint8_t, 10> gzip_header{0x1F, 0x8B, Z_DEFLATED, flags, 0,
                                                   0,    0,    0,          0,     255};
    file.append(packed(gzip_header) + (comment.empty() ? "" : Bytes(comment) + '\0'));
    if (!prefix.empty()) file.append(Deflater(Deflater::Framing::none, 1).pause(prefix));
    uLong crc = crc_of(prefix);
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
    file.append(Deflater(Deflater::Framing::none, value_bytes).finish() +
                packed(static_cast<std::uint32_t>(crc),
                       static_cast<std::uint32_t>(prefix.size() + pieces.total_bytes())));
}

}  // namespace voxelize::writing
