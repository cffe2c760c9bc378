#include "read/bytes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <span>
#include <system_error>

#include "base/large_pages.hpp"

namespace voxelize::reading {
namespace {

class OpenFile {
public:
    explicit OpenFile(const Source& source)
        : source_(source), descriptor_(open(source.file().c_str(), O_RDONLY | O_CLOEXEC)) {
        if (descriptor_ < 0) fail("open");
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() { close(descriptor_); }

    [[nodiscard]] struct stat status() const {
        struct stat status {};
        if (fstat(descriptor_, &status) != 0) fail("read");
        return status;
    }

    /// Reads `size` bytes, or fewer at the file's end. A pipe has no `offset`.
    std::size_t fill(char* to, std::size_t size, std::optional<std::size_t> offset) const {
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

private:
    [[noreturn]] void fail(std::string_view verb) const {
        const std::string reason = std::generic_category().message(errno);
        source_.fail(
            fmt::format("cannot {} the file: {}; check its path and permissions", verb, reason));
    }

    const Source& source_;
    int descriptor_;
};

Bytes load_regular(Source& source, const OpenFile& file, std::size_t size) {
    source.require_memory(size, "the file");
    Bytes bytes(size);
    const auto fail_changed = [&] {
        source.fail("the file changed while it was read; try again when it is complete");
    };
    constexpr std::size_t step = 2 * large_page;
    source.for_each((size + step - 1) / step, done::loading, [&](std::size_t i) {
        const std::size_t length = std::min(step, size - i * step);
        if (file.fill(bytes.data() + i * step, length, i * step) != length) fail_changed();
    });
    if (static_cast<std::size_t>(file.status().st_size) != size) fail_changed();
    return bytes;
}

Bytes load_pipe(Source& source, const OpenFile& file) {
    Bytes bytes;
    std::size_t size = 0;
    for (std::size_t capacity = 1 << 20; size == bytes.view().size(); capacity *= 2) {
        source.require_memory(capacity, "the piped data");
        Bytes larger(capacity);
        std::ranges::copy(bytes.view(), larger.data());
        bytes = std::move(larger);
        size += file.fill(bytes.data() + size, capacity - size, std::nullopt);
        source.report(0);
    }
    bytes.shorten(size);
    return bytes;
}

}  // namespace

Bytes::Bytes(std::size_t size) : data_(new char[size]), size_(size) {
    use_large_pages(data_.get(), size);
}

Bytes load_file(Source& source) {
    const OpenFile file(source);
    const struct stat status = file.status();
    if (S_ISDIR(status.st_mode)) source.fail("this is a folder; name a mesh file in it");
    if (S_ISFIFO(status.st_mode)) return load_pipe(source, file);
    if (!S_ISREG(status.st_mode)) source.fail("this is a device; name a mesh file or a pipe");
    return load_regular(source, file, static_cast<std::size_t>(status.st_size));
}

Bytes load_start(Source& source, std::size_t length) {
    const OpenFile file(source);
    length = std::min(length, static_cast<std::size_t>(file.status().st_size));
    source.require_memory(length, "the file");
    Bytes bytes(length);
    bytes.shorten(file.fill(bytes.data(), length, 0));
    return bytes;
}

void populate(Source& source, void* memory, std::size_t bytes) {
    const std::span<char> pages = use_large_pages(memory, bytes);
    source.for_each(pages.size() / large_page, 0,
                    [&](std::size_t page) { touch_page(pages, page); });
}

}  // namespace voxelize::reading
