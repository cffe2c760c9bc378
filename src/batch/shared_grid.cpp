#include "batch/shared_grid.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "batch/crew.hpp"
#include "batch/defaults.hpp"
#include "batch/loading.hpp"
#include "mesh/merge.hpp"
#include "platform/files.hpp"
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
    reading::FolderListings listings;
    const auto task = [&](std::size_t file, Crew::Worker& worker) -> Crew::Delivery {
        Job& job = jobs[file];
        Bounds bounds;
        const auto read = [&](bool /*alone*/) {
            const Budget::Reservation held(memory, reading_bytes(job));
            ReadOptions reading{.threads = crew.threads_for(file, held.load()),
                                .progress = worker.enter(Stage::measuring),
                                .cut_outs = false,
                                .scene = options.scene};
            reading.fit_to(options_for(job, options));
            bounds =
                mesh_bounds(read_inputs(job, reading, options_for(job, options), listings).mesh);
        };
        if (job.error.empty()) job.error = attempts.error_of(job, read);
        return [&all, &job, bounds] {
            if (job.error.empty()) all = united(all.value_or(bounds), bounds);
        };
    };
    crew.run(task, watcher);
    return all;
}

/// That of the first file that states one, and can be read.
std::optional<StatedFrame> first_frame(std::span<const Job> jobs, const BatchOptions& options,
                                       const BatchWatcher& watcher) {
    const ReadOptions reading{
        .threads = options.threads,
        .progress =
            [&](double share) {
                return !watcher || watcher({Stage::measuring, share, 0, jobs.size()});
            },
        .cut_outs = false};
    for (const Job& job : jobs) {
        const std::filesystem::path file = job.inputs.front();
        const bool may_state = reading::is_any_keyword(
            file.extension().native(), ".3mf .gltf .glb .dae .fbx .step .stp .iges .igs .urdf");
        if (!may_state || !facts_of(file).value_or(FileFacts{}).is_regular) continue;
        try {
            if (const auto frame = stated_frame(read_mesh(file, reading).frame)) return frame;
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
    if (const std::optional<StatedFrame> frame = first_frame(jobs, options, watcher)) {
        for (Job& job : jobs) {
            job.millimetres_per_unit = frame->millimetres_per_unit;
            job.up = frame->up;
        }
    }
    if (options.voxels.bounds || options.voxels.placement) return;
    const auto bounds = measure(jobs, options, watcher);
    if (!bounds) return;
    try {
        const Placement shared = place_grid(*bounds, options_for(jobs.front(), options));
        for (Job& job : jobs) job.placement = shared;
    } catch (const Error& error) {
        for (Job& job : jobs) {
            if (!job.error.empty()) continue;
            job.error = fmt::format("{}: with `shared_grid`, {}", subject_of(job), error.what());
        }
    }
}

}  // namespace voxelize::batch
