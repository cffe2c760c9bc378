#include "platform/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace voxelize {
namespace {

[[noreturn]] void fail(std::string_view verb) {
    const std::string reason = std::generic_category().message(errno);
    throw FileError(
        fmt::format("cannot {} the file: {}; check its path and permissions", verb, reason));
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail("open");
}

InputFile::~InputFile() {
    if (descriptor_ >= 0) close(descriptor_);
}

FileFacts InputFile::facts() const {
    const std::optional<FileFacts> facts = facts_of(descriptor_);
    if (!facts) fail("read");
    return *facts;
}

std::size_t InputFile::fill(char* to, std::size_t size, std::optional<std::size_t> offset) const {
    std::size_t filled = 0;
    while (filled < size) {
        const ssize_t got = offset ? pread(descriptor_, to + filled, size - filled,
                                           static_cast<off_t>(*offset + filled))
                                   : read(descriptor_, to + filled, size - filled);
        if (got == 0) break;
        if (got > 0) filled += static_cast<std::size_t>(got);
        if (got < 0 && errno != EINTR) fail("read");
    }
    return filled;
}

}  // namespace voxelize
