#include <fmt/format.h>

#include <algorithm>
#include <voxelize/batch.hpp>
#include <voxelize/error.hpp>

#include "batch/crew.hpp"
#include "batch/files.hpp"
#include "batch/loading.hpp"
#include "batch/naming.hpp"
#include "batch/protection.hpp"
#include "batch/search.hpp"
#include "batch/shard.hpp"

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

Bounds united(Bounds first, const Bounds& second) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        first.min[axis] = std::min(first.min[axis], second.min[axis]);
        first.max[axis] = std::max(first.max[axis], second.max[axis]);
    }
    return first;
}

/// The bounds of every input that can be read. The others' jobs get their errors.
std::optional<Bounds> measure(std::span<Job> jobs, int threads, const BatchWatcher& watcher) {
    std::optional<Bounds> all;
    Crew crew(jobs.size(), threads, Stage::measuring);
    Attempts attempts(crew.size());
    Budget memory(memory_budget());
    const auto task = [&](std::size_t file, Crew::Worker& worker) -> Crew::Delivery {
        Job& job = jobs[file];
        Bounds bounds;
        const auto read = [&](bool /*alone*/) {
            const Budget::Reservation held(memory, reading_bytes(job));
            const ReadOptions reading{.threads = crew.threads_for(file, held.load()),
                                      .progress = worker.enter(Stage::measuring)};
            bounds = mesh_bounds(read_inputs(job, reading).mesh);
        };
        if (job.error.empty()) job.error = attempts.error_of(job, read);
        return [&all, &job, bounds] {
            if (job.error.empty()) all = united(all.value_or(bounds), bounds);
        };
    };
    crew.run(task, watcher);
    return all;
}

void share_grid(std::span<Job> jobs, const BatchOptions& options, const BatchWatcher& watcher) {
    const auto bounds = measure(jobs, options.threads, watcher);
    if (!bounds) return;
    try {
        const Placement shared = place_grid(*bounds, options.voxels);
        for (Job& job : jobs) job.placement = shared;
    } catch (const Error& error) {
        for (Job& job : jobs) {
            if (!is_to_run(job)) continue;
            job.error = fmt::format("{}: with `shared_grid`, {}", subject_of(job), error.what());
        }
    }
}

}  // namespace

void check_options(const BatchOptions& options) {
    check_options(options.voxels);
    if (options.format) check_format(*options.format, options.voxels);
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
    check_options(options);
    if (inputs.empty()) throw OptionError("no input; name a mesh file or a folder");
    const std::vector<Input> found = find_inputs(inputs, options.output, watcher);
    std::vector<Job> jobs = name_outputs(inputs, found, options);

    std::vector<std::size_t> taken;
    for (std::size_t index = 0; index < jobs.size(); ++index) {
        if (options.shard && !is_in_shard(found[index].below, *options.shard)) continue;
        Job& job = jobs[index];
        job.skip = options.skip_existing && job.error.empty() && is_newer_than(job, job.inputs);
        taken.push_back(index);
    }
    unskip_stale(jobs, taken, options.threads, watcher);
    std::vector<Job> to_run;
    for (const std::size_t index : taken) {
        if (jobs[index].skip) remove_leftovers(jobs[index].output);  // No write will come to do it.
        if (is_to_run(jobs[index])) to_run.push_back(jobs[index]);
    }
    protect_references(to_run, found, options, watcher);

    const bool fitted = !options.voxels.bounds && !options.voxels.placement;
    if (options.shared_grid && fitted && !to_run.empty() && jobs.size() > 1) {
        share_grid(jobs, options, watcher);
    }
    if (taken.size() == jobs.size()) return jobs;
    std::vector<Job> shard;
    shard.reserve(taken.size());
    for (const std::size_t index : taken) shard.push_back(std::move(jobs[index]));
    return shard;
}

}  // namespace voxelize
