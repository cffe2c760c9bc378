#include "modes/run_mesh.hpp"

#include <fmt/format.h>

#include "grid/placement.hpp"
#include "mesh/checks.hpp"
#include "mesh/copy.hpp"
#include "mesh/cut/cut.hpp"
#include "mesh/move.hpp"
#include "modes/filtering.hpp"
#include "modes/part_solids.hpp"
#include "modes/prepared_shape.hpp"
#include "modes/recipes.hpp"
#include "platform/host_memory.hpp"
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

void check_request(const Options& options, const Parts* parts) {
    check_options(options);
    const std::size_t values = options.label_values.size();
    const std::size_t count = parts != nullptr ? std::max<std::size_t>(parts->names.size(), 1) : 1;
    if (values == 0 || values == count) return;
    throw InputError(fmt::format(
        "`label_values` needs one number for each part, which makes {}, not {}; `label_by` says "
        "what a part is",
        count, values));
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

void name_labels(const Parts* parts, const Options& options, GridHeader& header) {
    if (!options.channels.label) return;
    const bool has_names = parts != nullptr && !parts->names.empty();
    header.label_names = has_names ? parts->names : std::vector<std::string>{"mesh"};
    header.label_values = options.label_values;
}

void describe(GridHeader& header, const Options& options, const MeshFrame& frame) {
    header.placement.space = frame.space;
    header.placement.millimetres_per_unit = frame.millimetres_per_unit;
    header.transform = frame.transform;
    header.up = frame.up.value_or(UpAxis::y);
    header.provenance.files = frame.files;
    header.provenance.sizing = sizing_of(options);
    header.provenance.has_fixed_bounds = has_fixed_bounds(options);
    header.provenance.has_default_mode = !options.mode.is_given;
    for (Warning& warning : header.warnings)
        warning.message = advice_for(header.provenance.sizing, warning.message);
}

void run_prepared(const PreparedMesh& mesh, const Options& options, const Meter& meter,
                  ChunkedGrid& result) try {
    name_labels(mesh.parts(), options, result.header);
    Run run(mesh, options, meter, result);
    if (run.paints_parts()) {
        check_parts(*mesh.parts(), mesh.source().triangle_count);
        run.part_solids = fill_parts(run, meter.part(0, 2));
        run.meter = meter.part(1, 2);
    }
    follow_recipe(run);
} catch (const FarTriangle& fault) {
    throw_in_its_file(fault, mesh.files());
}

/// The recipe does what it can from the triangles, and filters do the rest.
void run_filtered(const PreparedMesh& mesh, const Options& options, const Meter& meter,
                  ChunkedGrid& result) {
    Options first = without_reshaping(options);
    Options rest = only_reshaping(options);
    const Bounds bounds = mesh.measure();
    if (!options.placement) first.placement = place_grid(bounds, options);
    const bool has_exact_offset =
        options.mode == Mode::sdf || options.mode == Mode::solid || options.mode == Mode::filled;
    if (has_exact_offset && options.close.value == 0 && options.open.value == 0 &&
        options.smooth.value == 0) {
        first.offset = std::exchange(rest.offset, {});
        if (options.inside != Inside::hidden) first.hollow = std::exchange(rest.hollow, {});
    }
    rest.inside = options.inside;
    Backend& backend = result.backend();
    ChunkedGrid plain(result.shared_backend(), backend.is_gpu());
    run_prepared(mesh, first, meter.part(0, 2), plain);
    if (!options.placement) plain.header.provenance.mesh_bounds = bounds;
    plain.header.provenance.has_fixed_bounds = has_fixed_bounds(options);
    const OutsideBudget outside(backend);
    hand_over(backend, reshaped(backend, whole_grid_of(backend, plain), rest, meter.part(1, 2)),
              result);
}

/// One that is prepared already.
struct SharedMesh {
    const PreparedMesh& mesh;
    const Appearance* appearance;

    operator const PreparedMesh&() const { return mesh; }
};

template <class View>
void run_view(View view, const MeshFrame& own_frame, const Options& given, ChunkedGrid& result) {
    Options options = given;
    if (settled_mode(given) != given.mode) options.mode = settled_mode(given);
    options = without_idle_cutoff(options, view.appearance);
    if (!appearance_for(options).any()) view.appearance = nullptr;
    run_watched(result.backend(), options.progress, [&](const Meter& meter) {
        PreparedMesh mesh(result.backend(), view);
        const auto move = [&](const Transform& transform) {
            mesh = std::move(mesh).moved(transform);
        };
        const MeshFrame frame =
            Motion(own_frame, options).apply(move, [&] { return mesh.measure(); });
        if (const auto& grid = options.placement; grid && grid->is_turned())
            move(Transform{grid->directions, grid->origin}.inverse());
        (needs_filters(options) ? run_filtered : run_prepared)(mesh, after_move(options, frame),
                                                               meter, result);
        describe(result.header, options, frame);
    });
}

/// Only the host gathers interleaved arrays, and cuts negative parts out.
void run_host_view(const MeshView& view, const Options& options, ChunkedGrid& result) {
    const bool cuts = std::ranges::any_of(
        view.cut_bodies, [&](const CutBody& body) { return needs_cut(body, options); });
    if (is_plain(view) && !cuts)
        return run_view(view, view.frame != nullptr ? *view.frame : MeshFrame{}, options, result);
    Mesh mesh = copy_for_run(view, options);
    if (!cuts) return run_view(MeshView(mesh), mesh.frame, options, result);
    Motion(mesh.frame, options).apply_to(mesh);
    cut_bodies(mesh, options, Meter(options.progress));
    result.header.warnings = mesh.warnings;
    run_view(MeshView(mesh), mesh.frame, after_move(options, mesh.frame), result);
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

Mesh copy_for_run(const MeshView& mesh, const Options& options) {
    return copy_mesh(
        mesh, {.appearance = appearance_for(options).any(), .parts = options.channels.label});
}

void run_mesh(const MeshView& mesh, const Options& options, ChunkedGrid& result) {
    with_advice_for(sizing_of(options), [&] {
        check_request(options, mesh.parts);
        run_host_view(mesh, options, result);
    });
}

void run_mesh(const Shape& handle, Options options, ChunkedGrid& result) {
    const PreparedShape& shape = PreparedShape::of(handle);
    if (shape.backend->gpu() != result.backend().gpu())
        throw DeviceError("the shape was prepared on another device than the voxelizer's");
    if (options.inside == Inside::automatic) options.inside = shape.inside;
    with_advice_for(sizing_of(options), [&] {
        check_request(options, shape.mesh().parts());
        run_view(SharedMesh{shape.mesh(), shape.mesh().appearance()}, shape.frame, options, result);
    });
}

void run_mesh(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result) {
    with_advice_for(sizing_of(options), [&] {
        check_request(options, mesh.parts);
        run_view(mesh, {}, options, result);
    });
}

}  // namespace voxelize
