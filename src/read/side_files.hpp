// Finds the materials, textures and buffers that a mesh file names.
#pragma once

#include <map>
#include <mutex>

#include "read/bytes.hpp"

namespace voxelize::reading {

/// Finds names in any letter case. It lists each folder once, and many threads may use it.
class FolderListings {
public:
    /// The first entry of `folder`, by name, that differs from `name` only in case.
    std::optional<std::filesystem::path> entry_like(const std::filesystem::path& folder,
                                                    const std::filesystem::path& name);

private:
    std::mutex mutex_;
    std::map<std::filesystem::path, std::map<std::string, std::filesystem::path>> folders_;
};

/// What `ReadOptions::side_files` gives. It is asked for each name once.
class GivenFiles {
public:
    explicit GivenFiles(const ReadOptions& options) : options_(options) {}

    /// Null if there is no such file.
    const std::vector<std::byte>* find(const std::filesystem::path& name);

private:
    const ReadOptions& options_;
    std::mutex mutex_;
    std::map<std::filesystem::path, std::optional<std::vector<std::byte>>> files_;
};

bool is_url(std::string_view name);

/// The regular file that `name` means, seen from `source`'s folder. The name may have backslashes
/// or the wrong letter case, or be a path on its author's machine. A URL is never found.
std::optional<std::filesystem::path> find_side_file(const Source& source, std::string_view name);

/// Throws `InputError` or `LimitError` with that file's name. With `start`, it may stop after so
/// many bytes.
Bytes load_side_file(const Source& source, const std::filesystem::path& file,
                     std::optional<std::size_t> start = {});

/// Runs `work` on a source for a side file that is a model itself.
template <class Work>
auto with_side_model(const Source& source, const std::filesystem::path& file,
                     const ReadOptions& options, Work work) {
    const Bytes bytes = load_side_file(source, file);
    Source side(file, options);
    side.contents = bytes.view();
    side.folder = file.parent_path();
    side.given = source.given;
    side.listings = source.listings;
    return work(side);
}

}  // namespace voxelize::reading
