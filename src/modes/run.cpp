#include "modes/run.hpp"

#include "grid/placement.hpp"
#include "operations/invert.hpp"
#include "surface/surface.hpp"

namespace voxelize {
namespace {

/// Fills in the header, and returns its grid in its own frame.
Placement place(const PreparedMesh& mesh, const Options& options, GridHeader& header) {
    if (!options.placement && !options.bounds) header.provenance.mesh_bounds = mesh.measure();
    header.placement = place_grid(header.provenance.mesh_bounds.value_or(Bounds{}), options);
    header.mode = options.mode;
    header.channels = options.channels;
    const Placement& grid = header.placement;
    return grid.is_turned() ? Placement{.voxel_size = grid.voxel_size, .dims = grid.dims} : grid;
}

}  // namespace

Run::Run(const PreparedMesh& mesh, const Options& options, Meter meter, ChunkedGrid& result,
         bool is_sparse)
    : backend(result.backend()),
      mesh(mesh),
      options(options),
      meter(std::move(meter)),
      result(result),
      lattice(place(mesh, options, result.header)),
      dims(to_point(lattice.dims)),
      vertices(snap_vertices(backend, mesh.source(), lattice)),
      snapped{mesh.source(), vertices.data(), nullptr, 0},
      bvh(backend, snapped),
      is_sparse_(is_sparse) {}

void Run::refuse_if_far_too_large(const TilePlan& plan) const {
    if (result.is_on_device()) return;
    const u64 per_brick =
        sizeof(BrickMask) + sizeof(Brick) +
        2 * plan.needs.likely_set * bytes_per_voxel(result.header.kind(), options.channels);
    const auto likely = static_cast<double>(sample_bricks(backend, plan) * per_brick);
    check_result_fits({likely / 3, likely, 0, 2}, lattice.dims);
}

bool Run::paints_parts() const {
    const Parts* const parts = mesh.parts();
    return options.channels.label && result.header.has_volume() && parts != nullptr &&
           parts->names.size() > 1 && !parts->triangle_parts.empty();
}

void Run::cover(TilePlan plan, const Stage& stage, const NearestSearch* search) {
    GridHeader& header = result.header;
    const u64 per_voxel = bytes_per_voxel(header.kind(), options.channels) +
                          (options.channels.any() ? sizeof(u64) : 0);
    if (options.invert) plan.needs = plan.needs | inversion_needs(backend, header.kind());
    plan.needs.bytes_per_brick += plan.needs.likely_set * per_voxel;
    if (is_shaded(options))
        plan.needs = plan.needs | shader_.emplace(backend, mesh, bvh, lattice, options).needs();
    std::optional<PartPaint> paint;
    if (paints_parts())
        paint.emplace(backend, header, std::move(part_solids), *mesh.parts(),
                      options.label_priority, bvh);
    std::optional<LabelNumbering> numbering;
    if (options.channels.label) numbering.emplace(backend, header);

    const Stage shaded = [&](const BinnedTile& tile) {
        Chunk chunk = stage(tile);
        if (options.invert) chunk = inverted(backend, tile.bricks, std::move(chunk), header.kind());
        return shader_ ? shader_->shade(tile, search, std::move(chunk)) : std::move(chunk);
    };
    cover_finished(std::move(plan), shaded, [&](Chunk& chunk) {
        turn_normals(backend, header.placement, chunk);
        if (paint) chunk = paint->painted(std::move(chunk));
        if (numbering) numbering->apply_to(chunk);
    });
    if (numbering) numbering->finish();
}

void Run::cover_bare(TilePlan plan, const Stage& stage) {
    cover_finished(std::move(plan), stage, [](Chunk&) {});
}

void Run::cover_finished(TilePlan plan, const Stage& stage,
                         const std::function<void(Chunk&)>& finish) {
    refuse_if_far_too_large(plan);
    plan.needs.bytes_per_brick += sizeof(BrickKey);
    const bool are_runs_set = !is_level_set(result.header.kind());
    for_each_tile(backend, plan, meter, [&](BinnedTile& tile, double covered) {
        take_note_of(tile.triangles);
        if (tile.bricks.count == 0) return;
        Chunk chunk = stage(tile);
        if (are_runs_set) chunk.inside = {};
        chunk.keys = std::move(tile.keys);
        finish(chunk);
        chunk.voxels = count_voxels(backend, chunk, dims, are_runs_set);
        result.add(std::move(chunk), backend, covered);
    });
}

Chunk Run::visible_surface(const BinnedTile& tile) const {
    return shader_ ? shader_->visible_surface(tile) : surface(tile);
}

void Run::take_note_of(const TriangleTally& triangles) {
    result.header.triangles_processed = triangles.processed;
    outcome.mesh_bounds = triangles.bounds.range();
}

}  // namespace voxelize
