// What an earlier write of an output left, which a new one may replace or remove.
#pragma once

#include <set>
#include <voxelize/write.hpp>

namespace voxelize::writing {

class EarlierWrite {
public:
    /// `format` is the one that is about to be written.
    EarlierWrite(const std::filesystem::path& output, Format format);

    /// Those that are there now, and are known for its own by their marks or its sidecar.
    [[nodiscard]] const std::set<std::filesystem::path>& files() const { return files_; }

    /// Whether no layer that its sidecar lists is missing.
    [[nodiscard]] bool is_whole() const { return is_whole_; }

    /// That of its main file, or 0.
    [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

    /// Whether the file holds something that voxelize did not write.
    [[nodiscard]] bool is_foreign(const std::filesystem::path& file) const;

private:
    void add_listed_by_sidecar();
    void add_if_companion(const std::filesystem::path& file);

    std::filesystem::path output_;
    Format format_;
    std::set<std::filesystem::path> files_;
    std::uint64_t fingerprint_ = 0;
    bool is_of_release_1_ = false;
    bool is_whole_ = true;
};

}  // namespace voxelize::writing
