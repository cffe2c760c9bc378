// What `skip_existing` compares: a hash of all that an output depends on, kept in its mark.
#pragma once

#include <voxelize/batch.hpp>

namespace voxelize::batch {

/// Of the job's options, its grid, and its inputs as they are now. It is 0 if one is a pipe.
std::uint64_t fingerprint_of(const Job& job, const BatchOptions& options);

/// Adds the files that the job's inputs refer to, in any order.
std::uint64_t with_side_files(std::uint64_t fingerprint,
                              std::span<const std::filesystem::path> files);

}  // namespace voxelize::batch
