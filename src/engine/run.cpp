#include "engine/run.hpp"

#include <fmt/format.h>

#include "core/memory.hpp"
#include "engine/job.hpp"

namespace voxelize {
namespace {

/// Lets the back end's long steps report progress, for as long as the meter is there.
class Listening {
public:
    Listening(Backend& backend, Meter& meter) : backend_(backend) {
        // A tile has several steps, so none of them takes the bar to the tile's end.
        backend.on_wait = [&meter](double done) { meter.report(0.9 * done); };
    }
    Listening(const Listening&) = delete;
    Listening& operator=(const Listening&) = delete;
    ~Listening() { backend_.on_wait = nullptr; }

private:
    Backend& backend_;
};

[[noreturn]] void throw_no_room(const Backend& backend, u64 needed) {
    if (needed > backend.budget.limit) {
        throw LimitError(fmt::format(
            "this mesh needs at least {} of working memory, and --max-memory is {}; raise it",
            format_bytes(needed), format_bytes(backend.budget.limit)));
    }
    throw LimitError(fmt::format(
        "this job needs at least {} of working memory, which {} does not have free; try {}",
        format_bytes(needed), backend.is_gpu() ? "the GPU" : "this machine",
        backend.is_gpu() ? "--device cpu" : "a lower --res or a smaller mesh"));
}

bool labels_by_solids(const Options& options, const Parts* parts) {
    return options.channels.label && !is_surface(options.mode) && options.mode != Mode::udf &&
           parts != nullptr && parts->names.size() > 1 && !parts->triangle_parts.empty();
}

void fill_parts(LoadedMesh& mesh, const Options& options, Meter& meter, DeviceResult& result) {
    const Options alone{
        .mode = Mode::solid, .inside = options.inside, .placement = result.header.placement};
    const std::vector<std::vector<u32>> parts = triangles_by_part(*mesh.parts());
    for (std::size_t part = 0; part < parts.size(); ++part) {
        if (parts[part].empty()) continue;
        const Mesh own = mesh_of(mesh.on_host(), parts[part]);
        LoadedMesh loaded(result.backend(), own);
        DeviceResult solid(result.shared_backend(), false);
        run_job(loaded, alone, {meter, 0.5 / static_cast<double>(parts.size()), true}, solid);
        result.parts.push_back({static_cast<u16>(part + 1), solid.to_grid(solid.take_tiles())});
    }
}

template <class View>
void run_view(const View& view, const Options& options, DeviceResult& result) {
    check_options(options);
    Backend& backend = result.backend();
    backend.budget.peak = backend.budget.used;
    Meter meter(options.progress);
    const Listening listening(backend, meter);
    meter.report(0);
    try {
        LoadedMesh mesh(backend, view);
        const bool has_part_solids = labels_by_solids(options, view.parts);
        run_job(mesh, options, {meter, has_part_solids ? 0.5 : 1, false}, result);
        if (has_part_solids) fill_parts(mesh, options, meter, result);
    } catch (const OutOfMemory& failure) {
        throw_no_room(backend, failure.needed);
    }
    if (options.channels.label) {
        const bool has_names = view.parts != nullptr && !view.parts->names.empty();
        result.header.label_names =
            has_names ? view.parts->names : std::vector<std::string>{"mesh"};
    }
    // Shares that were rounded may not quite have added up.
    meter.begin(1);
    meter.finish();
}

}  // namespace

void run_mesh(const MeshView& mesh, const Options& options, DeviceResult& result) {
    run_view(mesh, options, result);
}

void run_mesh(const DeviceMeshView& mesh, const Options& options, DeviceResult& result) {
    run_view(mesh, options, result);
}

}  // namespace voxelize
