#include "modes/run.hpp"

#include "invert/invert.hpp"
#include "surface/surface.hpp"

namespace voxelize {

void Run::refuse_if_far_too_large(const TileNeeds& needs) const {
    if (result.is_on_device()) return;
    const u64 per_brick = sizeof(BrickMask) + sizeof(Brick) +
                          2 * needs.likely_set * bytes_per_voxel(options.mode, options.channels);
    const auto likely = static_cast<double>(sample_bricks(backend, plan(needs)) * per_brick);
    check_result_fits({likely / 3, likely, 0, 2}, to_index3(dims));
}

Run::Run(LoadedMesh& mesh, const Options& options, Meter meter, ChunkedGrid& result, bool is_sparse)
    : backend(result.backend()),
      mesh(mesh),
      options(options),
      meter(std::move(meter)),
      result(result),
      is_sparse(is_sparse) {
    GridData& header = result.header;
    const bool is_given = options.placement || options.bounds;
    if (!is_given) header.provenance.mesh_bounds = mesh.measure();
    header.placement = place_grid(header.provenance.mesh_bounds.value_or(Bounds{}), options);
    header.mode = options.mode;
    header.channels = options.channels;
    dims = to_point(header.placement.dims);
    vertices = snap_vertices(backend, mesh.source(), header.placement);
    snapped = {mesh.source(), vertices.data(), nullptr, 0};
}

void Run::cover(const TileNeeds& needs, const Stage& stage, const NearestSearch* search) {
    if (!options.invert) return cover_shaded(needs, stage, search);
    cover_shaded(
        needs | inversion_needs(backend, options.mode),
        [&](const BinnedTile& tile) { return inverted(tile, stage(tile), options.mode); }, search);
}

void Run::cover_shaded(const TileNeeds& needs, const Stage& stage, const NearestSearch* search) {
    const u64 per_voxel = bytes_per_voxel(options.mode, options.channels) +
                          (options.channels.any() ? sizeof(u64) : 0);
    const TileNeeds with_fields =
        needs | TileNeeds{.bytes_per_brick = needs.likely_set * per_voxel};
    if (!is_shaded(options)) return cover_bare(with_fields, stage);
    const Shader& shader = shader_.emplace(backend, mesh, result.header.placement, options);
    cover_bare(with_fields | shader.needs(),
               [&](const BinnedTile& tile) { return shader.shade(tile, search, stage(tile)); });
}

Chunk Run::visible_surface(const BinnedTile& tile) const {
    return shader_ ? shader_->visible_surface(tile) : surface(tile);
}

void Run::cover_bare(const TileNeeds& needs, const Stage& stage) {
    refuse_if_far_too_large(needs);
    const TilePlan with_keys = plan(needs | TileNeeds{.bytes_per_brick = sizeof(BrickKey)});
    for_each_tile(backend, with_keys, meter, [&](BinnedTile& tile, double covered) {
        take_note_of(tile.triangles);
        if (tile.bricks.count == 0) return;
        Chunk chunk = stage(tile);
        if (!is_level_set(options.mode)) chunk.inside = {};
        chunk.keys = std::move(tile.keys);
        chunk.voxels = count_voxels(backend, chunk, dims, !is_level_set(options.mode));
        result.add(std::move(chunk), backend, covered);
    });
}

void Run::take_note_of(const TriangleTally& triangles) {
    result.header.triangles_processed = triangles.processed;
    outcome.mesh_bounds = triangles.bounds.range();
}

}  // namespace voxelize
