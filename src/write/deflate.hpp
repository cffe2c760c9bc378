// Compression by zlib, tuned for speed.
#pragma once

#include <zlib.h>

#include "write/bytes.hpp"

namespace voxelize::writing {

class Deflater {
public:
    enum class Framing : std::uint8_t { none, zlib };

    /// `value_bytes` is the size of the values that tend to repeat.
    Deflater(Framing framing, std::size_t value_bytes);
    Deflater(const Deflater&) = delete;
    Deflater& operator=(const Deflater&) = delete;
    ~Deflater();

    /// Ends the stream with these bytes, which are under 4 GiB, and returns it all.
    Bytes finish(std::string_view bytes = {});

    /// The same, but leaves the stream open on a byte's edge, so that another's output may follow.
    Bytes pause(std::string_view bytes);

private:
    void run(std::string_view bytes, int flush);

    z_stream stream_{};
    Bytes out_;
};

std::uint32_t crc_of(std::string_view bytes);

}  // namespace voxelize::writing
