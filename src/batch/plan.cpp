#include <algorithm>
#include <deque>
#include <utility>
#include <voxelize/batch.hpp>
#include <voxelize/error.hpp>

#include "batch/defaults.hpp"
#include "batch/fingerprint.hpp"
#include "batch/grid_input.hpp"
#include "batch/naming.hpp"
#include "batch/protection.hpp"
#include "batch/search.hpp"
#include "batch/shard.hpp"
#include "batch/shared_grid.hpp"
#include "load/headers.hpp"
#include "modes/extract.hpp"
#include "platform/files.hpp"
#include "read/encoding.hpp"

namespace voxelize {
namespace {

using namespace batch;

bool is_to_run(const Job& job) { return !job.skip && job.error.empty(); }

/// Skips the jobs whose files are all there, and bear the fingerprint that they would get now.
void skip_finished(std::span<Job> jobs, const BatchOptions& options, const BatchWatcher& watcher) {
    struct Candidate {
        Job* job;
        std::uint64_t stored, now;
    };
    std::deque<Candidate> candidates;
    std::vector<std::string> inputs;
    std::vector<Candidate*> owners;
    for (Job& job : jobs) {
        if (!job.error.empty()) continue;
        const writing::EarlierWrite earlier(job.output, job.format);
        const auto is_there = [&](const auto& file) { return earlier.files().contains(file); };
        if (earlier.fingerprint() == 0 || !earlier.is_whole() ||
            !std::ranges::all_of(files_of(job, options), is_there))
            continue;
        candidates.push_back({&job, earlier.fingerprint(), fingerprint_of(job, options)});
        inputs.insert(inputs.end(), job.inputs.begin(), job.inputs.end());
        owners.resize(inputs.size(), &candidates.back());
    }
    find_references(inputs, options.threads, watcher, [&](std::size_t i, const auto& references) {
        owners[i]->now = with_side_files(owners[i]->now, references);
    });
    for (const auto& [job, stored, now] : candidates) {
        job->skip = stored == now;
        if (job->skip) remove_leftovers(job->output);  // No write will come to do it.
    }
}

/// Opens the inputs only if something would be replaced, which a first run over a folder does not.
void check_replaced_files(std::span<const Job> jobs, std::span<const Input> found,
                          const BatchOptions& options, const BatchWatcher& watcher) {
    // A job is large, so there is no second list where all are to be run.
    const bool runs_all = std::ranges::all_of(jobs, is_to_run);
    std::vector<Job> some;
    for (const Job& job : jobs) {
        if (!runs_all && is_to_run(job))
            some.push_back({.output = job.output, .format = job.format});
    }
    const writing::DoomedFiles doomed = doomed_by(runs_all ? jobs : some, options);
    if (doomed.empty()) return;
    std::vector<std::string> inputs;
    for (const Input& input : found) inputs.push_back(input.path);
    for (const Operand& operand : options.operands) inputs.push_back(operand.file);
    find_references(inputs, options.threads, watcher, [&](std::size_t i, const auto& references) {
        doomed.check_references(inputs[i], references);
    });
    if (!options.force) doomed.check_none_is_foreign();
}

void check_samples(const BatchOptions& options) {
    const SampleOptions& samples = options.samples;
    check_sample_options(samples);
    if (!samples.any() && (samples.near_sigma || samples.seed != 0))
        throw OptionError("`near_sigma` and `seed` need `samples`");
    if (samples.any() && (options.format.value_or(Format::npz) != Format::npz || options.preview ||
                          options.voxels.channels.any()))
        throw OptionError("`samples` are written as npz, with no `channels` or `preview`");
}

/// The options with the grid of `like` in them, and the files that it comes from.
std::pair<BatchOptions, std::vector<std::string>> with_like(BatchOptions options) {
    if (options.like.empty()) return {options, {}};
    const loading::Header header = loading::read_header(options.like);
    std::vector<std::string> files{std::exchange(options.like, {})};
    if (facts_of(header.data_file)) files.push_back(header.data_file);
    options.voxels.placement = header.grid;
    check_options(options);
    return {options, files};
}

}  // namespace

void check_options(const BatchOptions& options) {
    // The plan knows whether the output is a folder, and checks again.
    const Format format =
        options.format.value_or(format_of(options.output).value_or(usual_format(options)));
    const Options settled = options_for({.format = format}, options);
    check_options(settled);
    if (options.format) check_format(format, settled, options.mesh);
    const Options& voxels = options.voxels;
    if (!options.like.empty() && (voxels.resolution || voxels.voxel_size || voxels.bounds ||
                                  voxels.pad || voxels.tight || voxels.placement)) {
        throw OptionError(
            "`like` fixes the grid, so it excludes `resolution`, `voxel_size`, `bounds`, `pad` and "
            "`tight`");
    }
    for (const std::string& extension : options.only) {
        const std::string name = "a." + extension;
        if (!has_mesh_extension(name) && !is_grid_file(name))
            throw OptionError("`only` takes extensions of meshes and grids, not '" + extension +
                              "'");
    }
    if (options.clearance.value != 0 &&
        std::ranges::count(options.operands, Boolean::subtract, &Operand::operation) == 0)
        throw OptionError("`clearance` grows what is subtracted, so it needs `subtract`");
    check_samples(options);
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

std::vector<Job> plan_jobs(std::span<const std::string> inputs, const BatchOptions& given,
                           const BatchWatcher& watcher, std::uint64_t* unreadable_files) {
    check_options(given);
    if (inputs.empty()) throw OptionError("no input; name a mesh file or a folder");
    const auto [options, like_files] = with_like(given);
    Namer namer(inputs, options);
    const std::vector<Input> found = find_inputs(
        inputs, options, [&](const Input& input) { return namer.is_own_output(input); }, watcher,
        unreadable_files);
    std::vector<Job> jobs = namer.jobs_for(found);
    check_grid_inputs(jobs, options);
    const auto is_robot = [](const Input& input) {
        return reading::lower(input.path).ends_with(".urdf");
    };
    if ((!options.scene.joints.empty() || options.scene.geometry != RobotGeometry::visual) &&
        std::ranges::none_of(found, is_robot))
        throw OptionError("`joints` and `geometry` are for a URDF, and no input is one");
    if (options.samples.any() && !jobs.empty() && jobs.front().format != Format::npz)
        throw OptionError("`samples` are written as npz, so the output needs that extension");
    {
        const writing::DoomedFiles doomed = doomed_by(jobs, options);
        for (const Input& input : found) doomed.check_input(input.path);
        for (const std::string& file : like_files) doomed.check_input(file);
        for (const Operand& operand : options.operands) doomed.check_input(operand.file);
    }
    if (!like_files.empty()) {
        for (Job& job : jobs) job.placement = options.voxels.placement;
    }
    if (options.shared_grid && jobs.size() > 1) share_grid(jobs, options, watcher);
    if (options.shard) {
        std::erase_if(jobs, [&, first = jobs.data()](const Job& job) {
            return !is_in_shard(found[&job - first].below, *options.shard);
        });
    }
    if (options.skip_existing) skip_finished(jobs, options, watcher);
    check_replaced_files(jobs, found, options, watcher);
    return jobs;
}

}  // namespace voxelize
