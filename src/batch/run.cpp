// Each worker takes one job through reading, voxelizing and writing. They borrow a voxelizer only
// for the middle stage, so the stages of different jobs overlap and no queue lies between them.
#include <set>
#include <voxelize/batch.hpp>
#include <voxelize/error.hpp>

#include "batch/budget.hpp"
#include "batch/crew.hpp"
#include "batch/defaults.hpp"
#include "batch/fingerprint.hpp"
#include "batch/gathering.hpp"
#include "batch/grid_input.hpp"
#include "batch/loading.hpp"
#include "batch/operands.hpp"
#include "batch/protection.hpp"
#include "batch/voxelizers.hpp"
#include "grid/chunked_grid.hpp"
#include "grid/fields.hpp"
#include "grid/placement.hpp"
#include "load/read_grid.hpp"
#include "mesh/move.hpp"
#include "platform/staging.hpp"
#include "write/formats.hpp"
#include "write/segments.hpp"
#include "write/write.hpp"

namespace voxelize {
namespace {

using namespace batch;

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(Ticker::Clock::now() - start_).count();
    }

private:
    Ticker::Clock::time_point start_ = Ticker::Clock::now();
};

/// A guess at the most memory that a grid and its writer hold. The VDB writers need the most: a
/// float for each voxel of a brick, for the grid and again for each channel.
std::uint64_t writing_bytes(const Grid& grid) {
    std::size_t floats = 2;
    for (const Field& field : fields_in(grid.channels())) floats += field.components;
    return grid.bricks().size() * 512 * sizeof(float) * floats + grid.full_boxes().size_bytes();
}

/// A generous guess at the back end's memory and the result's, were every brick partly set.
std::uint64_t voxelizing_bytes(const Mesh& mesh, const Placement& grid, const Options& options) {
    const int per_voxel = 1 + 8 * has_values(options.mode) + 48 * options.channels.any();
    return 400 * mesh.triangle_count() + Box{{}, grid.dims}.volume() * per_voxel;
}

/// Whether the grid has the same dims for every mesh.
bool fixes_dims(const Options& options) {
    return options.placement || options.bounds || (!options.voxel_size && !is_tight(options));
}

void add_warnings(Report& report, const std::vector<Warning>& warnings) {
    report.warnings.insert(report.warnings.end(), warnings.begin(), warnings.end());
}

class Run {
public:
    Run(std::span<const Job> jobs, const BatchOptions& options,
        const std::function<Voxelizer&()>& start_voxelizer)
        : jobs_(jobs),
          options_(options),
          crew_(jobs.size(), options.threads, Stage::reading),
          attempts_(crew_.size()),
          meshes_(memory_budget()),
          grids_(meshes_.limit()),
          voxelizers_(start_voxelizer, meshes_.limit() / std::max<std::size_t>(crew_.size(), 1)) {}

    void all(const ReportSink& sink, const BatchWatcher& watcher) {
        const auto task = [&](std::size_t index, Crew::Worker& worker) -> Crew::Delivery {
            return [&sink, report = report_on(index, worker)] {
                if (sink) sink(report);
            };
        };
        crew_.run(task, watcher);
    }

private:
    Report report_on(std::size_t index, Crew::Worker& worker) {
        const Job& job = jobs_[index];
        Report report;
        const auto reset = [&] {
            report = initial_report(job, options_);
            report.job = index;
        };
        reset();
        if (job.skip || !job.error.empty()) return report;
        report.error = attempts_.error_of(job, [&](bool alone) {
            reset();
            voxelizers_.throw_if_start_failed();
            check_folder_once(main_file(job.output, job.format));
            has_grid_input(job) ? convert(job, worker, report)
                                : carry_out(job, alone, worker, report);
        });
        if (report.error.empty()) report.status = Status::ok;
        const Sizing sizing =
            has_grid_input(job) ? Sizing::input_grid : sizing_of(options_for(job, options_));
        report.error = advice_for(sizing, report.error);
        return report;
    }

    void carry_out(const Job& job, bool alone, Crew::Worker& worker, Report& report) {
        Options voxels = options_for(job, options_);
        if (fixes_dims(voxels)) {
            check_output_fits(job.output, job.format, place_grid({{}, {1, 1, 1}}, voxels), voxels);
        }

        Budget::Reservation mesh_memory(meshes_, reading_bytes(job));
        Provenance provenance{.sizing = sizing_of(voxels),
                              .fingerprint = fingerprint_of(job, options_)};
        const ReadOptions reading =
            reading_for(job, voxels, worker, crew_.threads_for(report.job, mesh_memory.load()));
        Inputs inputs = read(job, reading, voxels, report);
        Mesh& mesh = inputs.mesh;
        const Operands operands(options_, reading, &inputs, report.warnings);
        const bool has_operands = !options_.operands.empty();
        provenance.fingerprint = with_side_files(provenance.fingerprint, inputs.side_files);
        provenance.mesh_bounds = report.mesh_bounds;
        voxels = after_move(std::move(voxels), mesh.frame);
        voxels.channels.color |=
            colors_unasked(job.format, options_) && has_colors(mesh.appearance);
        mesh_memory.correct(mesh_bytes(mesh));
        report.placement = place_grid(operands.bounds_with(*report.mesh_bounds), voxels);
        if (!fixes_dims(voxels)) {
            check_output_fits(job.output, job.format, *report.placement, voxels);
        }

        voxels.placement = report.placement;

        // Declared first so that it is given back last, when the grid has gone.
        std::optional<Budget::Reservation> grid_memory;
        Voxelizers::Loan voxelizer;
        std::optional<Grid> gathered = alone || makes_mesh(job) || has_operands
                                           ? std::nullopt
                                           : gather(mesh, voxels, worker, report);
        if (!gathered) {
            const bool one_thread = options_.extra_voxelizers && !alone &&
                                    crew_.threads_for(report.job, mesh_memory.load()) == 1;
            voxelizer = voxelizers_.borrow(
                one_thread ? std::optional(voxelizing_bytes(mesh, *report.placement, voxels))
                           : std::nullopt);
            voxels.progress = worker.enter(Stage::voxelizing);
        }
        std::optional<TrainingSet> samples;
        const Grid grid = gathered ? *std::move(gathered) : timed(*voxelizer, report, [&] {
            if (options_.samples.any() && !has_operands && voxelizer->device() != "cpu") {
                // Only the header of such a grid is written.
                const DeviceGrid whole = run_on_device(*voxelizer, mesh, voxels);
                samples = take_samples(*voxelizer, whole, options_.samples, voxels.progress);
                return Grid(
                    std::make_shared<const GridData>(GridData{ChunkedGrid::of(whole).header}));
            }
            return has_operands ? operands.applied_to(mesh, voxels, *voxelizer)
                                : voxelizer->run(mesh, voxels);
        });
        describe(grid, report);
        // Waiting here keeps the voxelizer from making more grids than the writers have room for.
        grid_memory.emplace(grids_, writing_bytes(grid));
        mesh = {};
        write(job, grid, std::move(provenance), std::move(voxelizer), mesh_memory, *grid_memory,
              worker, report, std::move(samples));
    }

    void convert(const Job& job, Crew::Worker& worker, Report& report) {
        // A file of a few bytes may be any size once read, so this is only a start.
        Budget::Reservation memory(meshes_, reading_bytes(job));
        const std::uint64_t fingerprint = with_side_files(
            fingerprint_of(job, options_), loading::side_files_of(job.inputs.front()));
        const Stopwatch watch;
        Grid grid =
            read_grid_input(job, options_,
                            {options_.threshold, crew_.threads_for(report.job, memory.load()),
                             worker.enter(Stage::reading)});
        Options voxels = options_.voxels;
        voxels.placement = job.placement ? job.placement : voxels.placement;
        const writing::FormatRow& format = writing::row_of(job.format, options_.mesh);
        if (!voxels.mode.is_given && format.holds < writing::needed_for(grid.kind()) &&
            grid.kind() != GridKind::unsigned_distance)
            voxels.mode = Mode::solid;
        const bool operates = asks_for_operations(voxels, options_);
        ReadOptions reading{.channels = appearance_for(grid.channels()),
                            .progress = worker.enter(Stage::reading)};
        if (grid.channels().label) reading.label_by = LabelBy::file;
        reading.fit_to({.placement = grid.placement()});
        const Operands operands(options_, reading, nullptr, report.warnings);
        report.seconds.read = watch.seconds();
        Voxelizers::Loan voxelizer =
            operates || makes_mesh(job) ? voxelizers_.borrow({}) : Voxelizers::Loan();
        report.device = voxelizer ? voxelizer->device() : "cpu";
        if (operates) {
            voxels.progress = worker.enter(Stage::voxelizing);
            grid = timed(*voxelizer, report,
                         [&] { return operands.applied_to(grid, voxels, *voxelizer); });
        }
        describe(grid, report);
        report.mode = grid.mode();
        report.transform = grid.transform();
        report.triangles_processed.reset();
        Provenance provenance = GridAccess::data_of(grid).provenance;
        provenance.fingerprint = fingerprint;
        const Budget::Reservation grid_memory(grids_, writing_bytes(grid));
        write(job, grid, std::move(provenance), std::move(voxelizer), memory, grid_memory, worker,
              report);
    }

    /// `voxelizer` extracts the mesh, if the format is one.
    void write(const Job& job, const Grid& grid, Provenance provenance, Voxelizers::Loan voxelizer,
               Budget::Reservation& mesh_memory, const Budget::Reservation& grid_memory,
               Crew::Worker& worker, Report& report, std::optional<TrainingSet> samples = {}) {
        const Stopwatch watch;
        // Once is enough for all the writers of a folder.
        if (!has_open_staging(std::filesystem::path(job.output).parent_path()))
            remove_leftovers(job.output);
        const WriteOptions how{.format = job.format,
                               .vdb_type = options_.vdb_type,
                               .preview = options_.preview,
                               .mesh = writes_mesh(job) ? style_of(options_) : std::nullopt,
                               .force = options_.force,
                               .simplify = options_.simplify};
        if (!makes_mesh(job)) voxelizer.reset();
        const writing::GridWrite checked(grid, job.output, how, std::move(provenance));
        const Progress progress = worker.enter(Stage::writing);
        std::optional<Mesh> extracted;
        if (checked.needs_mesh()) extracted = checked.extract(voxelizer.get(), Meter(progress));
        if (options_.samples.any() && !samples)
            samples = take_samples(*voxelizer, grid, options_.samples, progress);
        voxelizer.reset();
        mesh_memory.correct(extracted ? mesh_bytes(*extracted) : 0);
        const Written written =
            checked.write({extracted ? &*extracted : nullptr, samples ? &*samples : nullptr},
                          crew_.threads_for(report.job, grid_memory.load()), Meter(progress));
        report.seconds.write = watch.seconds();
        report.output = written.output;
        report.mesh = written.mesh;
        report.companions.assign(written.companions.begin(), written.companions.end());
        add_warnings(report, written.warnings);
    }

    void check_folder_once(const std::filesystem::path& output) {
        const std::scoped_lock lock(folders_mutex_);
        if (writable_folders_.contains(output.parent_path())) return;
        check_writable(output);
        writable_folders_.insert(output.parent_path());
    }

    [[nodiscard]] ReadOptions reading_for(const Job& job, const Options& voxels,
                                          Crew::Worker& worker, int threads) const {
        ReadOptions reading{.channels = appearance_to_read(voxels),
                            .threads = threads,
                            .progress = worker.enter(Stage::reading),
                            .cut_outs = cuts_by_alpha(voxels),
                            .scene = options_.scene};
        reading.fit_to(voxels);
        reading.channels.color |= colors_unasked(job.format, options_);
        if (voxels.channels.label) {
            reading.label_by =
                options_.label_by.value_or(options_.merge ? LabelBy::file : LabelBy::object);
        }
        return reading;
    }

    Inputs read(const Job& job, const ReadOptions& reading, const Options& voxels, Report& report) {
        const Stopwatch watch;
        Inputs inputs = read_inputs(job, reading, voxels, listings_);
        Mesh& mesh = inputs.mesh;
        // The plan could not look into a pipe.
        if (!inputs.side_files.empty() && has_pipe(job))
            doomed_by(jobs_, options_).check_references(subject_of(job), inputs.side_files);
        if (options_.merge && is_segmentation(job.format, options_))
            std::ranges::transform(mesh.parts.names, mesh.parts.names.begin(),
                                   writing::segment_name);
        add_warnings(report, mesh.warnings);
        report.triangles = mesh.triangle_count();
        report.mesh_bounds = mesh_bounds(mesh);
        report.transform = mesh.frame.transform;
        report.seconds.read = watch.seconds();
        return inputs;
    }

    static Grid timed(const Voxelizer& voxelizer, Report& report,
                      const std::function<Grid()>& work) {
        report.device = voxelizer.device();
        const Stopwatch watch;
        Grid grid = work();
        report.seconds.voxelize = watch.seconds();
        return grid;
    }

    std::optional<Grid> gather(const Mesh& mesh, const Options& voxels, Crew::Worker& worker,
                               Report& report) {
        if (crew_.size() == 1) return std::nullopt;
        const std::optional<Gathering::Outcome> outcome =
            gathering_.run(mesh, voxels, worker.enter(Stage::voxelizing));
        if (!outcome) return std::nullopt;
        report.device = outcome->device;
        report.seconds.voxelize = outcome->seconds;
        return outcome->grid;
    }

    /// Its extraction then needs the voxelizer too.
    [[nodiscard]] bool makes_mesh(const Job& job) const {
        return writes_mesh(job) || options_.samples.any();
    }

    [[nodiscard]] bool writes_mesh(const Job& job) const {
        return writing::row_of(job.format, options_.mesh).has(writing::trait::mesh);
    }

    static void describe(const Grid& grid, Report& report) {
        report.placement = grid.placement();
        report.triangles_processed = grid.triangles_processed();
        report.voxels = grid.voxel_count();
        if (grid.channels().label) {
            report.labels = grid.label_names();
            report.label_values = grid.label_values();
            report.label_voxels = grid.label_voxels();
        }
        add_warnings(report, grid.warnings());
    }

    std::span<const Job> jobs_;
    const BatchOptions& options_;
    Crew crew_;
    Attempts attempts_;
    Budget meshes_;
    Budget grids_;
    Voxelizers voxelizers_;
    Gathering gathering_{voxelizers_};
    reading::FolderListings listings_;
    std::mutex folders_mutex_;
    std::set<std::filesystem::path> writable_folders_;
};

}  // namespace

Report initial_report(const Job& job, const BatchOptions& options) {
    Report report{.status = job.skip ? Status::skipped : Status::failed,
                  .mode = options_for(job, options).mode};
    if (!job.inputs.empty()) report.input = job.inputs.front();
    if (!job.output.empty()) report.output = main_file(job.output, job.format);
    if (options.merge) report.merged = job.inputs;
    if (!job.skip) report.error = job.error;
    return report;
}

void run_jobs(std::span<const Job> jobs, const BatchOptions& options,
              const std::function<Voxelizer&()>& voxelizer, const ReportSink& sink,
              const BatchWatcher& watcher) {
    check_options(options);
    if (std::ranges::any_of(jobs, [](const Job& job) { return job.inputs.empty(); })) {
        throw OptionError("a job has no input; take jobs from plan_jobs");
    }
    Run(jobs, options, voxelizer).all(sink, watcher);
}

void run_jobs(std::span<const Job> jobs, const BatchOptions& options, Voxelizer& voxelizer,
              const ReportSink& sink, const BatchWatcher& watcher) {
    run_jobs(
        jobs, options, [&]() -> Voxelizer& { return voxelizer; }, sink, watcher);
}

}  // namespace voxelize
