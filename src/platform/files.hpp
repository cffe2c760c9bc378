// What the file system says of a path, with links followed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

namespace voxelize {

/// The device and the inode, which every name of a file shares.
using FileId = std::pair<std::uint64_t, std::uint64_t>;

struct FileFacts {
    FileId id{};
    bool is_folder = false;
    bool is_regular = false;
    bool is_pipe = false;
    std::uint64_t size = 0;
    std::pair<std::int64_t, std::int64_t> modified{};  ///< Seconds and nanoseconds.
};

/// Empty if there is no such file, and then `errno` says why.
std::optional<FileFacts> facts_of(const std::string& path);
std::optional<FileFacts> facts_of(int descriptor);

/// Gives one spelling to all the paths that mean the same entry of the same folder.
class Speller {
public:
    std::string operator()(const std::filesystem::path& path);

private:
    std::unordered_map<std::string, std::string> folders_;
};

}  // namespace voxelize
