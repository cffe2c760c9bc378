#include <algorithm>
#include <utility>
#include <voxelize/batch.hpp>
#include <voxelize/error.hpp>

#include "batch/files.hpp"
#include "batch/naming.hpp"
#include "batch/protection.hpp"
#include "batch/search.hpp"
#include "batch/shard.hpp"
#include "batch/shared_grid.hpp"
#include "scan/headers.hpp"

namespace voxelize {
namespace {

using namespace batch;

template <class Paths>
bool is_newer_than(const Job& job, const Paths& files) {
    const auto output = facts_of(main_file(job.output, job.format));
    return output && output->is_regular && std::ranges::all_of(files, [&](const std::string& path) {
               const auto input = facts_of(path);
               return input && input->modified < output->modified;
           });
}

bool is_to_run(const Job& job) { return !job.skip && job.error.empty(); }

/// A job is not up to date if a buffer, material library or texture is newer than its output.
void unskip_stale(std::span<Job> jobs, std::span<const std::size_t> taken, int threads,
                  const BatchWatcher& watcher) {
    std::vector<std::string> inputs;
    std::vector<Job*> owners;
    for (const std::size_t index : taken) {
        if (!jobs[index].skip) continue;
        inputs.insert(inputs.end(), jobs[index].inputs.begin(), jobs[index].inputs.end());
        owners.resize(inputs.size(), &jobs[index]);
    }
    find_references(inputs, threads, watcher, [&](std::size_t i, const auto& references) {
        if (!references.empty() && !is_newer_than(*owners[i], references)) owners[i]->skip = false;
    });
}

/// Opens the inputs only if something would be replaced, which a first run over a folder does not.
void protect_references(std::span<const Job> to_run, std::span<const Input> found,
                        const BatchOptions& options, const BatchWatcher& watcher) {
    const DoomedFiles doomed(to_run, options);
    if (doomed.empty()) return;
    std::vector<std::string> inputs;
    for (const Input& input : found) inputs.push_back(input.path);
    find_references(inputs, options.threads, watcher, [&](std::size_t i, const auto& references) {
        doomed.check_references(inputs[i], references);
    });
}

/// The options with the grid of `like` in them, and the files that it comes from.
std::pair<BatchOptions, std::vector<std::string>> with_like(BatchOptions options) {
    if (options.like.empty()) return {options, {}};
    const scan::Header header = scan::read_header(options.like);
    std::vector<std::string> files{std::exchange(options.like, {})};
    if (facts_of(header.data_file)) files.push_back(header.data_file);
    options.voxels.placement = header.grid;
    check_options(options);
    return {options, files};
}

}  // namespace

void check_options(const BatchOptions& options) {
    check_options(options.voxels);
    if (options.format) check_format(*options.format, options.voxels, options.mesh);
    const Options& voxels = options.voxels;
    if (!options.like.empty() && (voxels.resolution || voxels.voxel_size || voxels.bounds ||
                                  voxels.pad || voxels.tight || voxels.placement)) {
        throw OptionError(
            "`like` fixes the grid, so it excludes `resolution`, `voxel_size`, `bounds`, `pad` and "
            "`tight`");
    }
    if (options.threads < 0) throw OptionError("`threads` must not be negative");
    if (options.shard && options.shard->index >= options.shard->count) {
        throw OptionError("`shard` needs an index from 0 to its count - 1");
    }
    if (options.merge && options.shared_grid) {
        throw OptionError(
            "`merge` writes one output and `shared_grid` one for each input; give one");
    }
    if (options.merge && options.shard) {
        throw OptionError("`merge` writes one output, which `shard` cannot split; give one");
    }
}

std::vector<Job> plan_jobs(std::span<const std::string> inputs, const BatchOptions& options,
                           const BatchWatcher& watcher) {
    PassedOver unused;
    return plan_jobs(inputs, options, watcher, unused);
}

std::vector<Job> plan_jobs(std::span<const std::string> inputs, const BatchOptions& given,
                           const BatchWatcher& watcher, PassedOver& passed_over) {
    check_options(given);
    if (inputs.empty()) throw OptionError("no input; name a mesh file or a folder");
    const auto [options, like_files] = with_like(given);
    const std::vector<Input> found = find_inputs(inputs, options.output, watcher, passed_over);
    std::vector<Job> jobs = name_outputs(inputs, found, options);
    if (!like_files.empty()) {
        for (Job& job : jobs) job.placement = options.voxels.placement;
        const DoomedFiles doomed(jobs, options);
        for (const std::string& file : like_files) doomed.check_input(file);
    }

    std::vector<std::size_t> taken;
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        if (options.shard && !is_in_shard(found[index].below, *options.shard)) continue;
        Job& job = jobs[index];
        job.skip = options.skip_existing && job.error.empty() && is_newer_than(job, job.inputs) &&
                   is_newer_than(job, like_files);
        taken.push_back(index);
    }
    unskip_stale(jobs, taken, options.threads, watcher);
    // A job is large, so there is no second list where all are to be run.
    const bool runs_all = taken.size() == jobs.size() && std::ranges::all_of(jobs, is_to_run);
    std::vector<Job> some;
    for (const std::size_t index : taken) {
        if (jobs[index].skip) remove_leftovers(jobs[index].output);  // No write will come to do it.
        if (!runs_all && is_to_run(jobs[index]))
            some.push_back({.output = jobs[index].output, .format = jobs[index].format});
    }
    const std::vector<Job>& to_run = runs_all ? jobs : some;
    protect_references(to_run, found, options, watcher);

    if (options.shared_grid && !to_run.empty() && jobs.size() > 1)
        share_grid(jobs, options, watcher);
    if (taken.size() == jobs.size()) return jobs;
    std::vector<Job> shard;
    shard.reserve(taken.size());
    for (const std::size_t index : taken) shard.push_back(std::move(jobs[index]));
    return shard;
}

}  // namespace voxelize
