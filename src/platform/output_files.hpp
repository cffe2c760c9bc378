// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "platform/staging.hpp"

namespace voxelize {

/// An open temporary file. A failure is an `OutputError` under the name that the user gave.
class OutputFile {
public:
    OutputFile(const std::filesystem::path& temporary, std::filesystem::path name);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Replaces bytes that were appended earlier. Many threads may call it at once.
    void write_at(std::uint64_t offset, std::string_view bytes);
    void append(std::string_view bytes);
    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// Appends room that `write_at` must fill, and says where it starts.
    std::uint64_t set_aside(std::uint64_t count) { return std::exchange(size_, size_ + count); }

    /// Appends zeros without writing them.
    void append_zeros(std::uint64_t count);

    /// Network file systems may report a failed write only here.
    void close();

private:
    void check_size_limit(std::uint64_t end) const;

    std::filesystem::path name_;
    int descriptor_ = -1;
    std::uint64_t size_ = 0;
    std::uint64_t size_limit_ = 0;
};

/// The files of one output. Without `commit`, none of them appears.
class OutputFiles {
public:
    OutputFiles() = default;
    OutputFiles(const OutputFiles&) = delete;
    OutputFiles& operator=(const OutputFiles&) = delete;
    ~OutputFiles();

    void add(const std::filesystem::path& name, const std::function<void(OutputFile&)>& fill);
    void add(const std::filesystem::path& name, std::string_view bytes);

    /// Puts them in place of the `earlier` files, and returns the names of all but `main`. Whenever
    /// that is there, the rest are its own, and `sidecar` is there for all that it lists.
    std::vector<std::filesystem::path> commit(const std::filesystem::path& main,
                                              const std::filesystem::path& sidecar = {},
                                              const std::set<std::filesystem::path>& earlier = {});

private:
    struct Staged {
        std::filesystem::path name;
        std::filesystem::path target;  ///< Where `name` leads, if it is a link.
        std::filesystem::path temporary;
    };

    struct Move {
        std::filesystem::path name;  ///< For an error.
        std::filesystem::path from, to;
        bool is_earlier = false;
    };

    /// Makes all of them, or else undoes those that it has made.
    static void rename_all(std::span<const Move> moves);

    std::filesystem::path next_temporary(const std::filesystem::path& name,
                                         const std::filesystem::path& folder);

    std::map<std::filesystem::path, std::shared_ptr<Staging>> staging_by_folder_;
    std::set<std::filesystem::path> temporaries_;  ///< That are not renamed yet.
    std::vector<Staged> staged_;
};

/// Throws `OutputError` if the name is too long, or belongs to something other than a file.
void check_target(const std::filesystem::path& name);

/// Throws `OutputError` unless `file` could be written now. It leaves no file or folder behind.
void check_writable(const std::filesystem::path& file);

/// The bytes that an ordinary user can still write where `file` would lie.
std::uint64_t free_disk_space(const std::filesystem::path& file);

}  // namespace voxelize
