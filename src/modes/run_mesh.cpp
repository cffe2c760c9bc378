#include "modes/run_mesh.hpp"

#include <fmt/format.h>

#include "base/host_memory.hpp"
#include "modes/part_solids.hpp"
#include "modes/recipes.hpp"
#include "shade/materials.hpp"

namespace voxelize {
namespace {

/// Lets the back end's long steps report progress, for as long as the meter is there.
class Listening {
public:
    Listening(Backend& backend, const Meter& meter) : backend_(backend) {
        backend.meter = meter.slice(0, 0);
    }
    Listening(const Listening&) = delete;
    Listening& operator=(const Listening&) = delete;
    ~Listening() { backend_.meter = {}; }

private:
    Backend& backend_;
};

[[noreturn]] void throw_no_room(const Backend& backend, u64 needed) {
    if (needed > backend.budget.limit) {
        throw LimitError(fmt::format(
            "this mesh needs at least {} of working memory, and `max_memory` is {}; raise it",
            format_bytes(needed), format_bytes(backend.budget.limit)));
    }
    throw LimitError(fmt::format(
        "this job needs at least {} of working memory, which {} does not have free; try {}",
        format_bytes(needed), backend.is_gpu() ? "the GPU" : "this machine",
        backend.is_gpu() ? "`device=cpu`" : "a lower `resolution` or a smaller mesh"));
}

bool labels_by_solids(const Options& options, const Parts* parts) {
    return options.channels.label && row_of(options.mode).has_volume && parts != nullptr &&
           parts->names.size() > 1 && !parts->triangle_parts.empty();
}

/// Most meshes have no cut-outs, and then need not pay for the default.
Options without_idle_cutoff(Options options, const Appearance* appearance) {
    if (options.alpha_cutoff == auto_cutoff &&
        (appearance == nullptr || !has_cut_outs(*appearance)))
        options.alpha_cutoff = 0;
    return options;
}

[[noreturn]] void throw_in_its_file(const FarTriangle& fault, const MergedFiles& files) {
    if (files.names.empty()) throw LimitError(fault.what());
    const auto file = upper_bound(files.starts.data(), files.starts.size(), fault.triangle) - 1;
    throw LimitError(fmt::format("{}: {}", files.names[file],
                                 FarTriangle(fault.triangle - files.starts[file]).what()));
}

template <class View>
void run_view(const View& view, const Options& given, ChunkedGrid& result) {
    check_options(given);
    const Options options = without_idle_cutoff(given, view.appearance);
    Backend& backend = result.backend();
    run_watched(backend, options.progress, [&](const Meter& meter) {
        LoadedMesh mesh(backend, view);
        const bool has_part_solids = labels_by_solids(options, view.parts);
        try {
            follow_recipe(Run(mesh, options, meter.part(0, has_part_solids ? 2 : 1), result));
        } catch (const FarTriangle& fault) {
            throw_in_its_file(fault, mesh.files());
        }
        if (has_part_solids) fill_parts(mesh, options, meter.part(1, 2), result);
    });
    if (options.channels.label) {
        const bool has_names = view.parts != nullptr && !view.parts->names.empty();
        result.header.label_names =
            has_names ? view.parts->names : std::vector<std::string>{"mesh"};
    }
}

}  // namespace

void run_watched(Backend& backend, const Progress& progress,
                 const std::function<void(const Meter&)>& work) {
    backend.budget.peak = backend.budget.used;
    const Meter meter(progress);
    const Listening listening(backend, meter);
    meter.report(0);
    try {
        work(meter);
    } catch (const OutOfMemory& failure) {
        throw_no_room(backend, failure.needed);
    }
    meter.report(1);
}

void run_mesh(const MeshView& mesh, const Options& options, ChunkedGrid& result) {
    run_view(mesh, options, result);
}

void run_mesh(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result) {
    run_view(mesh, options, result);
}

}  // namespace voxelize
