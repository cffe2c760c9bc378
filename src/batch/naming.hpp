// Which output each input gets, and the refusals that keep one output from replacing another.
#pragma once

#include <voxelize/batch.hpp>

#include "batch/search.hpp"
#include "platform/files.hpp"

namespace voxelize::batch {

/// Each call may throw `OptionError`.
class Namer {
public:
    /// Settles the format. The arguments must outlive it.
    Namer(std::span<const std::string> asked, const BatchOptions& options);

    /// Whether the file has our mark, and lies where this run would write it.
    [[nodiscard]] bool is_own_output(const Input& input);

    /// One job for each input, in order, or one for all of a merge.
    [[nodiscard]] std::vector<Job> jobs_for(std::span<const Input> inputs) const;

private:
    [[nodiscard]] std::string output_of(const Input& input) const;

    std::span<const std::string> asked_;
    const BatchOptions& options_;
    bool names_a_file_;
    Format format_;
    Speller spelling_;
};

}  // namespace voxelize::batch
