#include "batch/naming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <voxelize/error.hpp>

#include "batch/defaults.hpp"
#include "batch/protection.hpp"
#include "load/read_grid.hpp"
#include "write/formats.hpp"

namespace voxelize::batch {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
    const auto facts = facts_of(path);
    return path.ends_with('/') || (facts && facts->is_folder);
}

bool output_is_folder(std::span<const std::string> asked, const BatchOptions& options) {
    if (options.output.empty()) return false;
    if (is_folder(options.output)) return true;
    if (options.merge || (asked.size() == 1 && !is_folder(asked.front()))) return false;
    if (facts_of(options.output)) {
        throw OptionError(fmt::format(
            "{}: several inputs need a folder, and this is a file; give `output` a folder, "
            "or add `merge`",
            options.output));
    }
    return true;
}

Format choose_format(const BatchOptions& options, bool names_a_file) {
    const Format format = writing::format_to_write(names_a_file ? options.output : "",
                                                   options.format, usual_format(options));
    const Options voxels = options_for({.format = format}, options);
    check_options(voxels);
    check_format(format, voxels, options.mesh);
    writing::check_simplification(format, options.mesh, options.simplify);
    constexpr std::array also_read{Format::ply, Format::obj, Format::stl, Format::glb,
                                   Format::three_mf};
    if (std::ranges::count(also_read, format) != 0 && options.output.empty()) {
        throw OptionError(fmt::format(
            "`format={}` needs `output`, since its files would be taken for inputs beside them",
            to_string(format)));
    }
    return format;
}

std::string output_for(const Input& input, const BatchOptions& options, Format format,
                       bool keep_extension) {
    fs::path output =
        options.output.empty() ? fs::path(input.path) : fs::path(options.output) / input.below;
    if (!keep_extension) {
        // That of a grid may have two parts.
        const bool is_double = std::ranges::count(loading::grid_extension_of(output), '.') == 2;
        output.replace_extension();
        if (is_double) output.replace_extension();
    }
    return fmt::format("{}.{}", output.native(), to_string(format));
}

/// A merge is named after the first thing asked for, and a folder's result lies beside it.
std::string merged_output(const std::string& first, const BatchOptions& options, Format format) {
    fs::path path = first;
    const bool folder = is_folder(first);
    if (folder) {
        if (!path.has_filename()) path = path.parent_path();
        std::error_code ignored;
        if (path.filename() == "." || path.filename() == "..") path = fs::canonical(path, ignored);
    }
    return output_for({path, path.filename()}, options, format, folder);
}

/// Pairs of jobs that would write the same file.
std::vector<std::array<std::size_t, 2>> find_clashes(std::span<const Job> jobs,
                                                     const BatchOptions& options) {
    std::vector<std::array<std::size_t, 2>> clashes;
    Speller spelling;
    std::unordered_map<std::string, std::size_t> owners;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        for (const fs::path& file : files_of(jobs[job], options)) {
            const std::size_t owner = owners.try_emplace(spelling(file), job).first->second;
            if (owner != job) clashes.push_back({owner, job});
        }
    }
    return clashes;
}

/// A name that keeps its extension may meet a third, so this goes on until nothing changes.
void part_clashing_outputs(std::span<Job> jobs, std::span<const Input> inputs,
                           const BatchOptions& options) {
    for (auto clashes = find_clashes(jobs, options); !clashes.empty();
         clashes = find_clashes(jobs, options)) {
        bool changed = false;
        for (const auto& pair : clashes) {
            for (const std::size_t job : pair) {
                std::string longer = output_for(inputs[job], options, jobs[job].format, true);
                changed |= longer != std::exchange(jobs[job].output, longer);
            }
        }
        if (changed) continue;
        const auto [first, second] = clashes.front();
        throw OptionError(fmt::format(
            "{} and {} would both be written to {}; name a folder that holds both, so that its "
            "tree is mirrored, or run them apart",
            inputs[first].path, inputs[second].path, jobs[second].output));
    }
}

Job merged_job(std::span<const Input> inputs, Format format) {
    Job job{.format = format};
    for (const Input& input : inputs) {
        job.inputs.push_back(input.path);
        if (job.error.empty()) job.error = input.error;
    }
    return job;
}

}  // namespace

Namer::Namer(std::span<const std::string> asked, const BatchOptions& options)
    : asked_(asked),
      options_(options),
      names_a_file_(!options.output.empty() && !output_is_folder(asked, options)),
      format_(choose_format(options, names_a_file_)) {}

std::string Namer::output_of(const Input& input) const {
    if (names_a_file_) return options_.output;
    return options_.merge ? merged_output(asked_.front(), options_, format_)
                          : output_for(input, options_, format_, false);
}

bool Namer::is_own_output(const Input& input) {
    if (!names_a_file_ && format_of(input.path) != format_) return false;
    return spelling_(input.path) == spelling_(output_of(input)) && writing::read_mark(input.path);
}

std::vector<Job> Namer::jobs_for(std::span<const Input> inputs) const {
    if (options_.merge) {
        Job job = merged_job(inputs, format_);
        job.output = output_of({});
        // Plain NRRD would keep its labels in a file beside it.
        if (format_ == Format::nrrd && labels_unasked(format_, options_))
            job.format = Format::seg_nrrd;
        return {job};
    }
    std::vector<Job> jobs;
    jobs.reserve(inputs.size());
    for (const Input& input : inputs) {
        jobs.push_back({.inputs = {input.path}, .format = format_, .error = input.error});
        if (!input.is_folder) jobs.back().output = output_of(input);
    }
    part_clashing_outputs(jobs, inputs, options_);
    return jobs;
}

}  // namespace voxelize::batch
