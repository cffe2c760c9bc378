#include "read/references.hpp"

#include <voxelize/error.hpp>

#include "read/bytes.hpp"
#include "read/encoding.hpp"
#include "read/formats.hpp"

namespace voxelize::reading {
namespace {

/// Whether the start of a file, in `source.contents`, holds every name that the file does.
bool start_is_enough(const Source& source) {
    try {
        const Format& format = format_of(source);
        return format.references == nullptr ||
               (format.names_end_within != nullptr && format.names_end_within(source.contents));
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace

Paths references_in(const Source& source) {
    Source copy = source;
    Paths found;
    try {
        const Format& format = format_of(copy);
        std::string decoded;
        if (format.is_text) copy.contents = decode_text(copy.contents, decoded);
        if (format.references != nullptr) format.references(copy, found);
    } catch (const InputError&) {
        return found;
    }
    return found;
}

Paths references_of(const std::filesystem::path& file, FolderListings& listings) {
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) return {};
    const ReadOptions options{.threads = 1};
    Source source(file, options);
    source.folder = file.parent_path();
    source.listings = &listings;
    try {
        for (std::size_t length = 1 << 16;; length *= 64) {
            const Bytes start = load_start(source, length);
            source.contents = start.view();
            if (start.view().size() < length || start_is_enough(source)) {
                return references_in(source);
            }
        }
    } catch (const InputError&) {
        return {};
    }
}

}  // namespace voxelize::reading
