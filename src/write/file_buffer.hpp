// An output file as a stream buffer, for libraries that write to streams.
#pragma once

#include <streambuf>

#include "write/pieces.hpp"

namespace voxelize::writing {

/// It polls for cancellation as it goes. End with `pubsync`.
class FileBuffer final : public std::streambuf {
public:
    FileBuffer(OutputFile& file, const Meter& meter) : file_(file), meter_(meter) {}

private:
    std::streamsize xsputn(const char* bytes, std::streamsize count) override {
        pending_.append(bytes, static_cast<std::size_t>(count));
        if (pending_.size() >= 1 << 20) sync();
        return count;
    }

    int overflow(int byte) override {
        pending_ += static_cast<char>(byte);
        return byte;
    }

    int sync() override {
        file_.append(pending_);
        pending_.clear();
        meter_.report(0);
        return 0;
    }

    OutputFile& file_;
    Meter meter_;
    Bytes pending_;
};

}  // namespace voxelize::writing
