#include "modes/run_placed.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "mesh/copy.hpp"
#include "mesh/cut/cut.hpp"
#include "mesh/move.hpp"
#include "modes/run_mesh.hpp"
#include "prepare/loaded_mesh.hpp"

namespace voxelize {
namespace {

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

bool is_turned(const Options& options) {
    return options.placement && options.placement->is_turned();
}

bool is_to_be_cut(std::span<const CutBody> bodies, const Options& options) {
    return std::ranges::any_of(bodies,
                               [&](const CutBody& body) { return needs_cut(body, options); });
}

void describe(GridData& header, const Options& options, const MeshFrame& frame) {
    if (options.placement) header.placement = *options.placement;
    header.placement.space = frame.space;
    header.placement.millimetres_per_unit = frame.millimetres_per_unit;
    header.transform = frame.transform;
    header.up = frame.up.value_or(UpAxis::y);
    header.label_values = options.label_values;
    header.provenance.files = frame.files;
    header.provenance.sizing = sizing_of(options);
    header.provenance.has_default_mode = !options.mode.is_given;
    for (Warning& warning : header.warnings)
        warning.message = advice_for(header.provenance.sizing, warning.message);
}

template <class View>
void run_as_it_is(const View& mesh, const MeshFrame& frame, const Options& options,
                  ChunkedGrid& result) {
    run_mesh(mesh, after_move(options, frame), result);
    describe(result.header, options, frame);
}

void run_copy(Mesh mesh, const Options& options, ChunkedGrid& result) {
    Motion(mesh.frame, options).apply_to(mesh);
    if (is_to_be_cut(mesh.cut_bodies, options)) cut_bodies(mesh, options, Meter(options.progress));
    const MeshFrame frame = mesh.frame;
    Options along_axes = after_move(options, frame);
    if (is_turned(options)) {
        const Placement& grid = *options.placement;
        transform_mesh(mesh, Transform{grid.directions, grid.origin}.inverse());
        along_axes.placement = Placement{.voxel_size = grid.voxel_size, .dims = grid.dims};
    }
    run_mesh(mesh, along_axes, result);
    std::ranges::copy(mesh.warnings, std::back_inserter(result.header.warnings));
    describe(result.header, options, frame);
}

MeshView view_of(const SourceMesh& mesh) {
    const std::size_t coordinates = std::size_t{3} * mesh.vertex_count;
    const std::span indices(mesh.indices, std::size_t{3} * mesh.triangle_count);
    if (mesh.is_double) {
        return {std::span(static_cast<const double*>(mesh.positions), coordinates), indices};
    }
    return {std::span(static_cast<const float*>(mesh.positions), coordinates), indices};
}

void place_and_run(const MeshView& mesh, const Options& options, ChunkedGrid& result) {
    check_request(options, mesh.parts);
    const Motion motion(mesh.frame != nullptr ? *mesh.frame : MeshFrame{}, options);
    if (motion.is_still() && !is_turned(options) && is_plain(mesh) &&
        !is_to_be_cut(mesh.cut_bodies, options)) {
        run_as_it_is(mesh, motion.frame(), options, result);
    } else {
        run_copy(copy_for_run(mesh, options), options, result);
    }
}

void place_and_run(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result) {
    check_request(options, mesh.parts);
    const Motion motion({}, options);
    if (motion.is_still() && !is_turned(options)) {
        return run_as_it_is(mesh, motion.frame(), options, result);
    }
    LoadedMesh loaded(result.backend(), mesh);
    MeshView on_host = view_of(loaded.on_host());
    on_host.appearance = mesh.appearance;
    on_host.parts = mesh.parts;
    run_copy(copy_for_run(on_host, options), options, result);
}

}  // namespace

Mesh copy_for_run(const MeshView& mesh, const Options& options) {
    return copy_mesh(
        mesh, {.appearance = appearance_for(options).any(), .parts = options.channels.label});
}

void run_placed(const MeshView& mesh, const Options& options, ChunkedGrid& result) {
    with_advice_for(sizing_of(options), [&] { place_and_run(mesh, options, result); });
}

void run_placed(const DeviceMeshView& mesh, const Options& options, ChunkedGrid& result) {
    with_advice_for(sizing_of(options), [&] { place_and_run(mesh, options, result); });
}

}  // namespace voxelize
