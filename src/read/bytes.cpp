#include "read/bytes.hpp"

#include <span>

#include "platform/input_file.hpp"
#include "platform/large_pages.hpp"

namespace voxelize::reading {
namespace {

Bytes load_regular(Source& source, const InputFile& file, std::size_t size) {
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
    if (file.facts().size != size) fail_changed();
    return bytes;
}

Bytes load_pipe(Source& source, const InputFile& file) {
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

Bytes load_file(Source& source) try {
    const InputFile file(source.file());
    const FileFacts facts = file.facts();
    if (facts.is_folder) source.fail("this is a folder; name a mesh file in it");
    if (facts.is_pipe) return load_pipe(source, file);
    if (!facts.is_regular) source.fail("this is a device; name a mesh file or a pipe");
    return load_regular(source, file, facts.size);
} catch (const FileError& error) {
    source.fail(error.what());
}

Bytes load_start(Source& source, std::size_t length) try {
    const InputFile file(source.file());
    length = std::min(length, file.facts().size);
    source.require_memory(length, "the file");
    Bytes bytes(length);
    bytes.shorten(file.fill(bytes.data(), length, 0));
    return bytes;
} catch (const FileError& error) {
    source.fail(error.what());
}

void populate(Source& source, void* memory, std::size_t bytes) {
    const std::span<char> pages = use_large_pages(memory, bytes);
    source.for_each(pages.size() / large_page, 0,
                    [&](std::size_t page) { touch_page(pages, page); });
}

}  // namespace voxelize::reading
