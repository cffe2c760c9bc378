// Keeps outputs from replacing an input, or a file that an input refers to.
#pragma once

#include <map>
#include <voxelize/batch.hpp>

#include "batch/files.hpp"

namespace voxelize::batch {

/// Every file that the job writes, but for the layers of `png`.
std::vector<std::filesystem::path> files_of(const Job& job, const BatchOptions& options);

/// The files that are there now and that some jobs would replace. The checks throw `OptionError`.
class DoomedFiles {
public:
    DoomedFiles(std::span<const Job> jobs, const BatchOptions& options);

    [[nodiscard]] bool empty() const { return names_.empty(); }

    void check_input(const std::string& input) const;
    void check_references(const std::string& input,
                          std::span<const std::filesystem::path> references) const;

private:
    [[nodiscard]] const std::string* name_of(const std::string& file) const;

    std::map<FileId, std::string> names_;
};

using ReferenceSink = std::function<void(std::size_t, const std::vector<std::filesystem::path>&)>;

/// Finds what each input refers to, on many threads, and tells `sink` on this one.
void find_references(std::span<const std::string> inputs, int threads, const BatchWatcher& watcher,
                     const ReferenceSink& sink);

}  // namespace voxelize::batch
