// The files that jobs would replace, and those that their inputs refer to.
#pragma once

#include <voxelize/batch.hpp>

#include "write/doomed.hpp"

namespace voxelize::batch {

/// Every file that the job writes, but for the layers of `png`.
std::vector<std::filesystem::path> files_of(const Job& job, const BatchOptions& options);

writing::DoomedFiles doomed_by(std::span<const Job> jobs, const BatchOptions& options);

using ReferenceSink = std::function<void(std::size_t, const std::vector<std::filesystem::path>&)>;

/// Finds what each input refers to, on many threads, and tells `sink` on this one.
void find_references(std::span<const std::string> inputs, int threads, const BatchWatcher& watcher,
                     const ReferenceSink& sink);

}  // namespace voxelize::batch
