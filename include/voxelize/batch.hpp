// Many files: plan the jobs, run them, and get a report on each. docs/batches.md has the rules.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <voxelize/operations.hpp>
#include <voxelize/read.hpp>
#include <voxelize/shape.hpp>
#include <voxelize/voxelizer.hpp>
#include <voxelize/write.hpp>

namespace VOXELIZE_EXPORT voxelize {

/// Part `index` of `count`, counted from 0.
struct Shard {
    std::uint64_t index = 0;
    std::uint64_t count = 1;
};

/// A mesh or a grid that each input is combined with.
struct Operand {
    Boolean operation = Boolean::unite;
    std::string file{};
};

/// The command line's options, but for the device. Paths here and below are the system's bytes.
struct BatchOptions {
    Options voxels{};                   ///< Its `progress` is not used.
    std::string output{};               ///< A file or a folder; if empty, beside each input.
    std::optional<Format> format{};     ///< By default from the name of an output file, else `vdb`.
    std::optional<LabelBy> label_by{};  ///< By default `file` with `merge`, else `object`.
    VdbType vdb_type = VdbType::float32;
    bool preview = false;
    bool merge = false;
    bool shared_grid = false;
    bool skip_existing = false;
    std::optional<Shard> shard{};
    int threads = 0;  ///< For reading and writing; 0 is all that the process may use.
    /// If the voxelizer is on the CPU, lets each thread make one of its own for small jobs. That
    /// uses many cores better, but is outside the voxelizer's `threads` and `max_memory`.
    bool extra_voxelizers = false;
    std::string like{};               ///< A file whose grid to use, as `read_placement` gives it.
    std::optional<MeshStyle> mesh{};  ///< As in `WriteOptions`.
    bool force = false;               ///< The same.
    /// With no channel asked for, a model's colours go into `vox` and `glb`, and a merge's labels
    /// into a segmentation.
    bool adds_channels = true;
    /// The extensions that a folder is searched for, such as "nii.gz". By default those of meshes.
    std::vector<std::string> only{};
    std::optional<double> threshold{};  ///< For inputs that are grids, as in `GridReadOptions`.
    Simplification simplify{};          ///< As in `WriteOptions`.
    std::vector<Operand> operands{};    ///< In the order in which they apply.
    Length clearance{};                 ///< As in `CombineOptions`.
    SceneOptions scene{};               ///< As in `ReadOptions`, for the inputs.
    SampleOptions samples{};  ///< With any, each output is an `npz` of them in place of the grid.
};

/// One output to make. It is plain data: any process that sees the same files can run it.
struct Job {
    std::vector<std::string> inputs{};  ///< One, or all of a merge.
    std::string output{};
    Format format = Format::vdb;
    std::optional<Placement> placement{};  ///< The shared grid, or that of `like`.
    bool skip = false;                     ///< The output is that of these inputs and options.
    std::string error{};                   ///< Why it is already known to fail, if it is.
    std::optional<double>
        millimetres_per_unit{};  ///< The shared grid's, for inputs that state one.
    std::optional<UpAxis> up{};  ///< The same.
    bool operator==(const Job&) const = default;
};

enum class Status : std::uint8_t { ok, skipped, failed };

struct Seconds {
    std::optional<double> read{};
    std::optional<double> voxelize{};
    std::optional<double> write{};
};

/// How a job ended. What it did not get far enough to learn is empty.
struct Report {
    std::size_t job = 0;  ///< Its position in the list that was run.
    std::string input{};
    std::string output{};  ///< The main file.
    Status status = Status::failed;
    std::vector<std::string> merged{};
    std::vector<std::string> companions{};
    std::string error{};  ///< Names the file.
    std::vector<Warning> warnings{};
    std::optional<std::uint64_t> triangles{};
    std::optional<Bounds> mesh_bounds{};
    std::optional<std::uint64_t> triangles_processed{};
    std::optional<std::uint64_t> voxels{};
    Mode mode = Mode::surface;
    std::string device{};
    std::optional<Placement> placement{};
    std::optional<std::vector<std::string>> labels{};
    Seconds seconds{};
    std::optional<Matrix4> transform{};  ///< From the (first) input's coordinates to the grid's.
    std::optional<std::vector<std::uint16_t>> label_values{};
    std::optional<std::vector<std::uint64_t>> label_voxels{};
    std::optional<MeshSummary> mesh{};  ///< If the output is one.
};

enum class Stage : std::uint8_t { searching, measuring, reading, voxelizing, writing };

struct BatchProgress {
    Stage stage = Stage::searching;  ///< Of the file that is furthest on.
    double stage_share = 0;          ///< How far that file is through its stage, from 0 to 1.
    std::size_t files_done = 0;      ///< While searching, the files found.
    std::size_t files = 0;           ///< 0 while searching.
};

/// Called on the calling thread, about twenty times a second. Returning false stops the call, which
/// throws `Cancelled` once the work under way has ended. Until then it is still called, and any
/// stage but `writing` then means that no temporary file exists or will be made.
using BatchWatcher = std::function<bool(const BatchProgress&)>;

/// Called on the calling thread as each job ends. If it throws, the run stops and throws that.
using ReportSink = std::function<void(const Report&)>;

/// Throws `OptionError` if the options are wrong for every input.
void check_options(const BatchOptions& options);

/// Searches the files and folders, names the outputs, and settles the shared grid (which reads
/// every input), the shard and what to skip. It writes nothing, but removes the temporary files
/// that killed runs left beside skipped outputs. Throws `OptionError` for wrong options, and for an
/// output that would replace an input, another output or a file that voxelize did not write.
/// `unreadable_files` counts the 3D files of other kinds, such as USD, that the search passed
/// over.
[[nodiscard]] std::vector<Job> plan_jobs(std::span<const std::string> inputs,
                                         const BatchOptions& options,
                                         const BatchWatcher& watcher = {},
                                         std::uint64_t* unreadable_files = nullptr);

/// Runs any part of a plan, with the options that it was made from. Files are read and written on
/// several threads, in bounded memory. A job that fails does so alone, and is only reported.
void run_jobs(std::span<const Job> jobs, const BatchOptions& options, Voxelizer& voxelizer,
              const ReportSink& sink, const BatchWatcher& watcher = {});

/// The same with a voxelizer that may still be starting. `voxelizer` is called at most once, on
/// another thread, when the first mesh has been read. If it throws, the jobs fail with its message.
void run_jobs(std::span<const Job> jobs, const BatchOptions& options,
              const std::function<Voxelizer&()>& voxelizer, const ReportSink& sink,
              const BatchWatcher& watcher = {});

/// The report on a job that has not run: skipped if it is to be, and otherwise failed with `error`.
[[nodiscard]] Report initial_report(const Job& job, const BatchOptions& options);

/// One line of ASCII, without its line end. Bytes of a name that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string to_json(const Report& report);

[[nodiscard]] std::string_view to_string(Status status);
[[nodiscard]] Shard parse_shard(std::string_view text);  ///< Such as "3/8".

}  // namespace voxelize
