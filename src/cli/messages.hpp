// The text that a run prints. Each function returns whole lines, with their line ends.
#pragma once

#include <string>
#include <string_view>
#include <voxelize/batch.hpp>

namespace voxelize::cli {

struct Tally {
    std::size_t ok = 0;
    std::size_t skipped = 0;
    std::size_t failed = 0;
    std::uint64_t unreadable = 0;

    void add(Status status);
};

/// For standard error: the report's warnings, and its error.
std::string problem_lines(const Report& report);

std::string error_line(std::string_view message);

/// For standard output: the only job of a run, which took `seconds` in all. Empty if it failed.
std::string summary_lines(const Report& report, double seconds);

/// For standard output: one job of many. Empty unless it was done.
std::string batch_line(const Report& report);

std::string closing_line(const Tally& tally, double seconds);

/// It starts the CUDA driver, to name the GPUs.
std::string version_lines();

/// Such as "1,234,567".
std::string with_commas(std::uint64_t number);

/// Such as "12 ms", "3.4 s" or "1 h 05 min".
std::string duration_text(double seconds);

}  // namespace voxelize::cli
