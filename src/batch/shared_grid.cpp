#include "batch/shared_grid.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "batch/crew.hpp"
#include "batch/files.hpp"
#include "batch/loading.hpp"
#include "read/encoding.hpp"

namespace voxelize::batch {
namespace {

Bounds united(Bounds first, const Bounds& second) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        first.min[axis] = std::min(first.min[axis], second.min[axis]);
        first.max[axis] = std::max(first.max[axis], second.max[axis]);
    }
    return first;
}

/// The bounds of every input that can be read. The others' jobs get their errors.
std::optional<Bounds> measure(std::span<Job> jobs, const BatchOptions& options,
                              const BatchWatcher& watcher) {
    std::optional<Bounds> all;
    Crew crew(jobs.size(), options.threads, Stage::measuring);
    Attempts attempts(crew.size());
    Budget memory(memory_budget());
    const auto task = [&](std::size_t file, Crew::Worker& worker) -> Crew::Delivery {
        Job& job = jobs[file];
        Bounds bounds;
        const auto read = [&](bool /*alone*/) {
            const Budget::Reservation held(memory, reading_bytes(job));
            const ReadOptions reading{.threads = crew.threads_for(file, held.load()),
                                      .progress = worker.enter(Stage::measuring)};
            bounds = mesh_bounds(read_inputs(job, reading, options_for(job, options)).mesh);
        };
        if (job.error.empty()) job.error = attempts.error_of(job, read);
        return [&all, &job, bounds] {
            if (job.error.empty()) all = united(all.value_or(bounds), bounds);
        };
    };
    crew.run(task, watcher);
    return all;
}

/// That of the first 3MF file that can be read.
std::optional<double> first_unit(std::span<const Job> jobs, const BatchOptions& options,
                                 const BatchWatcher& watcher) {
    const ReadOptions reading{
        .threads = options.threads, .progress = [&](double share) {
            return !watcher || watcher({Stage::measuring, share, 0, jobs.size()});
        }};
    for (const Job& job : jobs) {
        const std::filesystem::path file = job.inputs.front();
        const bool is_3mf = reading::is_keyword(file.extension().native(), ".3mf");
        if (!is_3mf || !facts_of(file).value_or(FileFacts{}).is_regular) continue;
        try {
            const MeshFrame frame = read_mesh(file, reading).frame;
            if (frame.is_to_scale) return frame.millimetres_per_unit;
        } catch (const InputError&) {
            continue;  // Its own job reports it.
        } catch (const LimitError&) {
            continue;
        }
    }
    return std::nullopt;
}

}  // namespace

void share_grid(std::span<Job> jobs, const BatchOptions& options, const BatchWatcher& watcher) {
    if (!options.voxels.move.units) {
        const std::optional<double> unit = first_unit(jobs, options, watcher);
        for (Job& job : jobs) job.millimetres_per_unit = unit;
    }
    if (options.voxels.bounds || options.voxels.placement) return;
    const auto bounds = measure(jobs, options, watcher);
    if (!bounds) return;
    try {
        const Placement shared = place_grid(*bounds, options.voxels);
        for (Job& job : jobs) job.placement = shared;
    } catch (const Error& error) {
        for (Job& job : jobs) {
            if (job.skip || !job.error.empty()) continue;
            job.error = fmt::format("{}: with `shared_grid`, {}", subject_of(job), error.what());
        }
    }
}

}  // namespace voxelize::batch
