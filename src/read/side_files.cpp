#include "read/side_files.hpp"

#include "read/encoding.hpp"

namespace voxelize::reading {
namespace {

namespace fs = std::filesystem;

/// The entry of `folder` with this name, or else the first by name that differs only in case.
std::optional<fs::path> entry_in(const fs::path& folder, const fs::path& name) {
    std::error_code error;
    if (fs::exists(folder / name, error)) return folder / name;
    const std::string wanted = lower(as_utf8(name.string()));
    std::optional<fs::path> found;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end;
         !error && entry != end; entry.increment(error)) {
        if (!is_keyword(entry->path().filename().string(), wanted)) continue;
        if (!found || entry->path() < *found) found = entry->path();
    }
    return found;
}

std::optional<fs::path> file_below(const fs::path& folder, const fs::path& relative) {
    std::optional<fs::path> found = folder;
    for (const fs::path& name : relative) {
        if (found) found = entry_in(*found, name);
    }
    std::error_code error;
    return found && fs::is_regular_file(*found, error) ? found : std::nullopt;
}

}  // namespace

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
    for (const fs::path& relative : {path, path.parent_path().filename() / path.filename(),
                                     path.filename(), "textures" / path.filename()}) {
        if (auto found = file_below(*source.folder, relative)) return found;
    }
    return std::nullopt;
}

Bytes load_side_file(const Source& source, const fs::path& file) {
    const ReadOptions options{.threads = source.options().threads};
    Source side(file, options);
    return load_file(side);
}

}  // namespace voxelize::reading
