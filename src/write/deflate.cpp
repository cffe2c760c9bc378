#include "write/deflate.hpp"

#include <array>
#include <new>

namespace voxelize::writing {

Deflater::Deflater(Framing framing, std::size_t value_bytes) {
    const int window = framing == Framing::zlib ? MAX_WBITS : -MAX_WBITS;
    const int strategy = value_bytes == 1 ? Z_RLE : Z_DEFAULT_STRATEGY;
    if (deflateInit2(&stream_, Z_BEST_SPEED, Z_DEFLATED, window, 8, strategy) != Z_OK) {
        throw std::bad_alloc();
    }
}

Deflater::~Deflater() { deflateEnd(&stream_); }

Bytes Deflater::finish(std::string_view bytes) {
    run(bytes, Z_FINISH);
    return std::move(out_);
}

Bytes Deflater::pause(std::string_view bytes) {
    run(bytes, Z_SYNC_FLUSH);
    return std::move(out_);
}

void Deflater::run(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<uInt>(bytes.size());
    std::array<char, 1 << 14> room;
    do {
        stream_.next_out = reinterpret_cast<Bytef*>(room.data());
        stream_.avail_out = room.size();
        deflate(&stream_, flush);
        out_.append(room.data(), room.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
}

std::uint32_t crc_of(std::string_view bytes) {
    return static_cast<std::uint32_t>(
        crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace voxelize::writing
