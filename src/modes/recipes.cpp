#include "modes/recipes.hpp"

#include "enclosure/enclosure.hpp"
#include "grid/placement.hpp"
#include "inside/fraction.hpp"
#include "inside/inside.hpp"
#include "modes/distance_recipes.hpp"
#include "surface/one_pass.hpp"
#include "surface/surface.hpp"

namespace voxelize {

Interior interior_of(Run& run, const SnappedMesh& mesh, const Placement& grid) {
    const i32 up = run.options.up == UpAxis::z ? 2 : 1;
    Interior interior = plan_interior(run.backend, run.mesh, mesh, grid, {run.options.inside, up});
    std::ranges::copy(interior.warnings, std::back_inserter(run.result.header.warnings));
    run.outcome.is_planar = interior.is_planar;
    run.outcome.area = interior.area;
    return interior;
}

namespace {

void make_bare_surface(Run& run, Mode rule) {
    if (auto whole = rasterize_in_one_pass(run.backend, run.plan(surface_needs()), rule)) {
        run.take_note_of(whole->triangles);
        return run.result.add(std::move(whole->chunk), run.backend, 1);
    }
    run.cover_bare(run.plan(surface_needs()),
                   [&](const BinnedTile& tile) { return surface(tile, rule); });
}

void make_surface(Run& run) {
    const Mode rule = run.options.mode;
    if (!is_shaded(run.options)) return make_bare_surface(run, rule);
    run.cover(run.plan(surface_needs()),
              [&](const BinnedTile& tile) { return surface(tile, rule); });
}

void make_solid(Run& run) {
    if (is_offset(run.options)) return make_offset_solid(run);
    const Interior interior = interior_of(run, run.snapped, run.lattice);
    run.cover(run.plan(interior.layers.mesh, solid_needs(run.backend, interior)),
              [&](const BinnedTile& tile) { return solid(tile, interior); });
}

void make_filled(Run& run) {
    if (is_offset(run.options)) return make_offset_solid(run);
    const Interior interior = interior_of(run, run.snapped, run.lattice);
    const TileNeeds needs = solid_needs(run.backend, interior) | surface_needs();
    run.cover(run.plan(interior.layers.mesh, needs), [&](const BinnedTile& tile) {
        return unite(tile.backend, solid(tile, interior), run.visible_surface(tile));
    });
}

void make_fraction(Run& run) {
    const Interior interior = interior_of(run, run.snapped, run.lattice);
    const Coverage coverage(run.backend, interior);
    run.cover(run.plan(interior.layers.mesh, coverage.needs()),
              [&](const BinnedTile& tile) { return coverage.of(tile); });
}

/// A surface that is too large for the back end's memory is flooded as part of the host's result.
Chunk flood_where_it_fits(Run& run, const WiderSurface& walls, Backend*& where) {
    try {
        return flood(run.backend, joined(run.backend, run.backend, walls), walls.dims);
    } catch (const OutOfMemory&) {
        where = &run.result.host();
        where->meter = run.backend.meter;
        return flood(*where, joined(*where, run.backend, walls), walls.dims);
    }
}

/// The surface of a mesh that the grid cuts, all of which decides what is enclosed.
WiderSurface whole_surface(const Run& run) {
    const Range& bounds = run.outcome.mesh_bounds;
    const Point low = lower(bounds.low >> 8, Point{0, 0, 0});
    if (largest(upper((bounds.high >> 8) + 1, run.dims) - low) + 8 > max_voxels_per_axis) {
        throw LimitError(
            "`mode=enclosed` floods the whole mesh, which here spans over 65,536 voxels with the "
            "grid; use `mode=filled`");
    }
    return wider_surface(run.backend, run.snapped, bounds, run.dims, max_voxels_per_axis);
}

void make_enclosed(Run& run) {
    const Meter whole = run.meter;
    run.meter = whole.part(0, 3);
    make_bare_surface(run, Mode::surface);
    run.outcome.surface_voxels = std::exchange(run.result.header.voxel_count, 0);

    run.backend.meter = whole.part(1, 3).slice(0, 0.9);
    WiderSurface walls{.dims = run.dims, .chunks = run.result.take_chunks()};
    const Range grid{{0, 0, 0}, run.dims * voxel_units};
    const Range& mesh = run.outcome.mesh_bounds;
    const bool is_cropped = !grid.contains(mesh) && !(grid & mesh).empty();
    if (is_cropped) walls = whole_surface(run);
    Backend* where = &run.backend;
    Chunk filled = flood_where_it_fits(run, walls, where);
    walls.chunks.clear();
    if (!is_cropped && !run.options.channels.any() && !run.options.invert)
        return run.result.add(std::move(filled), *where, 1);

    // A crop, channels and inverting need other bricks, so the tiles are gone through again.
    if (where->is_gpu()) filled = filled.copied_to(run.result.host(), run.backend);
    filled.leave_budget();
    run.meter = whole.part(2, 3);
    const TileNeeds needs{.has_floor = is_cropped, .likely_set = brick_voxels / 2};
    run.cover(run.plan(surface_needs() | needs),
              [&](const BinnedTile& tile) { return part_in_tile(tile, filled, walls.shift); });
}

/// In the order of `Mode`.
constexpr std::array recipes{make_surface,  make_surface, make_surface, make_solid,   make_filled,
                             make_enclosed, make_sdf,     make_udf,     make_fraction};
static_assert(recipes.size() == mode_table.size());

}  // namespace

void follow_recipe(Run& run) {
    recipes.at(static_cast<std::size_t>(run.options.mode.value))(run);
    run.outcome.is_reshaped = is_offset(run.options) || run.options.invert;
    run.outcome.is_cut_by_alpha = cuts_by_alpha(run.options);
    add_advice(run.outcome, run.result.header);
}

}  // namespace voxelize
