#include "read/side_files.hpp"

#include "read/encoding.hpp"

namespace voxelize::reading {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> file_below(const fs::path& folder, const fs::path& relative,
                                   FolderListings& listings) {
    std::optional<fs::path> found = folder;
    for (const fs::path& name : relative) {
        if (!found) break;
        std::error_code error;
        found =
            fs::exists(*found / name, error) ? *found / name : listings.entry_like(*found, name);
    }
    std::error_code error;
    return found && fs::is_regular_file(*found, error) ? found : std::nullopt;
}

}  // namespace

std::optional<fs::path> FolderListings::entry_like(const fs::path& folder, const fs::path& name) {
    const std::scoped_lock lock(mutex_);
    const auto [listing, is_new] = folders_.try_emplace(folder);
    std::map<std::string, fs::path>& entries = listing->second;
    if (is_new) {
        std::error_code error;
        for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
             !error && entry != end; entry.increment(error)) {
            const fs::path own = entry->path().filename();
            fs::path& first = entries.try_emplace(lower(own.native()), own).first->second;
            first = std::min(first, own);
        }
    }
    const auto found = entries.find(lower(name.native()));
    return found == entries.end() ? std::nullopt : std::optional(folder / found->second);
}

const std::vector<std::byte>* GivenFiles::find(const fs::path& name) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = files_.try_emplace(name);
    if (is_new) entry->second = options_.side_files(name);
    return entry->second ? &*entry->second : nullptr;
}

bool is_url(std::string_view name) {
    // One letter before the colon is a Windows drive.
    const std::size_t scheme = name.find("://");
    return scheme != std::string_view::npos && scheme > 1;
}

std::optional<fs::path> find_side_file(const Source& source, std::string_view name) {
    constexpr std::size_t longest_path = 4096;
    if (!source.folder || is_url(name) || has_binary_data(name) || name.size() > longest_path) {
        return std::nullopt;
    }
    std::string slashed(name);
    std::ranges::replace(slashed, '\\', '/');
    if (slashed.size() > 2 && slashed.front() == '"' && slashed.back() == '"') {
        slashed = slashed.substr(1, slashed.size() - 2);
    }
    const fs::path path = slashed;
    FolderListings own;
    FolderListings& listings = source.listings != nullptr ? *source.listings : own;
    for (const fs::path& relative : {path, path.parent_path().filename() / path.filename(),
                                     path.filename(), "textures" / path.filename()}) {
        if (source.given == nullptr) {
            if (auto found = file_below(*source.folder, relative, listings)) return found;
        } else if (relative.is_relative() && relative.has_filename()) {
            fs::path within = (*source.folder / relative).lexically_normal();
            if (source.given->find(within) != nullptr) return within;
        }
    }
    return std::nullopt;
}

Bytes load_side_file(const Source& source, const fs::path& file, std::optional<std::size_t> start) {
    if (source.given != nullptr) {
        const std::vector<std::byte>& given = *source.given->find(file);
        Bytes bytes(given.size());
        std::ranges::copy(given, reinterpret_cast<std::byte*>(bytes.data()));
        return bytes;
    }
    const ReadOptions options{.threads = source.options().threads};
    Source side(file, options);
    return start ? load_start(side, *start) : load_file(side);
}

}  // namespace voxelize::reading
