// What the cluster needs of the batch API. Its options travel as a command line.
#include <voxelize/batch.hpp>

#include "cli/messages.hpp"
#include "cli/respell.hpp"
#include "cli/settings.hpp"
#include "platform/process_bound.hpp"
#include "python/interrupt.hpp"

namespace voxelize::python {
namespace {

/// Inputs, output, format, shared grid, its unit and up axis, whether it is skipped, and a known
/// error.
using JobTuple =
    std::tuple<std::vector<nb::bytes>, nb::bytes, std::string, std::optional<PlacementTuple>,
               std::optional<double>, std::optional<std::string>, bool, nb::bytes>;

nb::tuple job_tuple(const Job& job) {
    const auto placement = job.placement ? std::optional(to_tuple(*job.placement)) : std::nullopt;
    return nb::make_tuple(to_list(job.inputs, to_bytes), to_bytes(job.output),
                          to_string(job.format), placement, job.millimetres_per_unit,
                          job.up ? std::optional(to_string(*job.up)) : std::nullopt, job.skip,
                          to_bytes(job.error));
}

Job to_job(const JobTuple& tuple) {
    const auto& [inputs, output, format, placement, unit, up, skip, error] = tuple;
    return {.inputs = from_bytes(inputs),
            .output = from_bytes(output),
            .format = parse_format(format),
            .placement = to_placement(placement),
            .skip = skip,
            .error = from_bytes(error),
            .millimetres_per_unit = unit,
            .up = up ? std::optional(parse_up_axis(*up)) : std::nullopt};
}

/// The status, the JSON line, and the lines for standard error. `json` is set only by the command.
nb::tuple outcome(const Settings& settings, const Report& as_given) {
    const Report report = settings.json ? cli::with_flags(as_given) : as_given;
    return nb::make_tuple(to_string(report.status), to_json(report),
                          to_text(cli::problem_lines(report)));
}

BatchWatcher as_watcher(const Progress& progress) {
    return [&progress](const BatchProgress& state) { return progress(state.stage_share); };
}

/// The jobs, and how many unreadable files were passed over.
nb::tuple plan(const Settings& settings) {
    std::uint64_t unreadable = 0;
    const std::vector<Job> jobs = interruptibly({}, [&](const Progress& progress) {
        return plan_jobs(settings.inputs, settings.batch, as_watcher(progress), &unreadable);
    });
    return nb::make_tuple(to_list(jobs, job_tuple), unreadable);
}

/// Lets a worker in any folder follow the client's relative paths, and report them as typed.
class ClientFolder {
public:
    /// The dot tells this prefix from the start of a path that was absolute already.
    explicit ClientFolder(const std::string& folder) : prefix_(folder + "/./") {}

    void resolve(Job& job) const {
        for (std::string& input : job.inputs) resolve(input);
        resolve(job.output);
    }

    [[nodiscard]] BatchOptions resolved(BatchOptions options) const {
        for (Operand& operand : options.operands) resolve(operand.file);
        return options;
    }

    void restore(Report& report) const {
        for (std::string* text : {&report.input, &report.output, &report.error}) restore(*text);
        for (std::string& path : report.merged) restore(path);
        for (std::string& path : report.companions) restore(path);
        for (Warning& warning : report.warnings) restore(warning.message);
    }

private:
    void resolve(std::string& path) const {
        if (!path.starts_with('/')) path.insert(0, prefix_);
    }

    void restore(std::string& text) const {
        for (auto at = text.find(prefix_); at != std::string::npos; at = text.find(prefix_, at)) {
            text.erase(at, prefix_.size());
        }
    }

    std::string prefix_;
};

nb::list run(const Settings& settings, const std::vector<JobTuple>& tuples, const nb::bytes& folder,
             const ProcessBound<Voxelizer>& voxelizer, const Callback& callback) {
    const ClientFolder client_folder(from_bytes(folder));
    std::vector<Job> jobs;
    for (const JobTuple& tuple : tuples) client_folder.resolve(jobs.emplace_back(to_job(tuple)));
    const std::vector<Report> reports = interruptibly(callback, [&](const Progress& progress) {
        std::vector<Report> ended;
        const auto keep = [&](const Report& report) {
            client_folder.restore(ended.emplace_back(report));
        };
        run_jobs(jobs, client_folder.resolved(settings.batch), *voxelizer, keep,
                 as_watcher(progress));
        return ended;
    });
    return to_list(reports, [&](const Report& report) { return outcome(settings, report); });
}

}  // namespace

void bind_batch(nb::module_& module) {
    using Action = Action;
    nb::class_<Settings>(module, "Settings")
        .def_prop_ro("help", [](const Settings& s) { return s.action == Action::help; })
        .def_prop_ro("version", [](const Settings& s) { return s.action == Action::version; })
        .def_prop_ro("inputs", [](const Settings& s) { return to_list(s.inputs, to_bytes); })
        .def_prop_ro("device", [](const Settings& s) { return s.device.device; })
        .def_prop_ro("threads", [](const Settings& s) { return s.device.threads; })
        .def_prop_ro("max_memory", [](const Settings& s) { return s.device.max_memory; })
        .def_ro("quiet", &Settings::quiet)
        .def("plan", &plan)
        .def("run", &run)
        .def("outcome_without_running", [](const Settings& settings, const JobTuple& job) {
            return outcome(settings, initial_report(to_job(job), settings.batch));
        });
    module.def("parse_arguments", [](const std::vector<nb::bytes>& arguments) {
        return cli::parse_arguments(from_bytes(arguments));
    });
    module.def("with_flags", [](const nb::bytes& message, const std::vector<nb::bytes>& names) {
        return to_text(cli::with_flags(from_bytes(message), from_bytes(names)));
    });
    module.def("options_help", &cli::options_help);
    module.def("version_lines", &cli::version_lines);
    module.def("closing_line", [](std::size_t ok, std::size_t skipped, std::size_t failed,
                                  std::uint64_t unreadable, double seconds) {
        return cli::closing_line({ok, skipped, failed, unreadable}, seconds);
    });
}

}  // namespace voxelize::python
