#include "modes/distance_recipes.hpp"

#include <fmt/format.h>

#include <voxelize/error.hpp>

#include "boundary/exposure.hpp"
#include "distance/distance.hpp"
#include "grid/placement.hpp"
#include "inside/inside.hpp"
#include "modes/recipes.hpp"
#include "platform/host_memory.hpp"
#include "surface/surface.hpp"

namespace voxelize {
namespace {

BandShape shape_of(const Run& run) {
    const Options& options = run.options;
    const Vec3& sides = run.result.header.placement.voxel_size;
    const double unit = longest_side(sides);
    const auto in_voxels = [&](const char* name, Length length) {
        return static_cast<float>(length_in_voxels(name, length, unit));
    };
    const bool is_filled = options.mode == Mode::filled;
    return {.width = is_distance(options.mode) ? options.band : 0,
            .level = {in_voxels("offset", options.offset), in_voxels("hollow", options.hollow),
                      is_filled},
            .unit = unit,
            .scale = is_cubic(sides) ? Real3{1, 1, 1} : to_real3(sides) / unit,
            .dims = run.dims,
            .has_values = is_distance(options.mode)};
}

/// A wide band's size follows from a few samples, long before the memory would fill.
void refuse_if_too_large(const Run& run, Boundary& boundary, const BandShape& shape) {
    const Index3 dims = to_index3(run.dims);
    const u64 per_brick = sizeof(Brick) + brick_voxels * bytes_per_voxel(kind_of(run.options.mode),
                                                                         run.options.channels);
    double bytes =
        static_cast<double>(Box{{}, dims}.volume()) / brick_voxels * static_cast<double>(per_brick);
    if (shape.width != full_band) {
        if (shape.width <= 8 || bytes < 0x1p28) return;
        bytes *= share_in_band(run.backend, boundary.own_bvh(), shape);
    }
    // A sampled share is a little off, and buried faces make it too large.
    const double sure = shape.width == full_band ? 1 : 0.95;
    if (!run.result.is_on_device()) {
        // The chunks and the grid that is made of them are in memory together.
        return check_result_fits({2 * bytes * sure, 2 * bytes, 0, 3}, dims);
    }
    if (bytes < 0x1p32) return;
    const u64 room = cuda_status().gpus.at(static_cast<std::size_t>(run.backend.gpu())).memory;
    if (bytes * sure <= static_cast<double>(room)) return;
    throw LimitError(fmt::format(
        "the result needs about {}, and the GPU has {}; use a lower `resolution` or `band`",
        format_bytes(static_cast<u64>(bytes)), format_bytes(room)));
}

/// A range of voxels that holds the run's grid, and the mesh as snapped to it.
struct WiderGrid {
    /// `bounds` are the mesh's.
    WiderGrid(const Run& run, const Range& bounds, const Range& wanted)
        : voxels(wanted), placement(run.lattice) {
        if (!(voxels.low == Point{0, 0, 0}))
            moved = MovedMesh::of(run.backend, run.snapped, bounds, 1, voxels.low * -voxel_units);
        if (!moved) voxels.low = {0, 0, 0};
        for (i32 axis = 0; axis < 3; ++axis)
            placement.origin[axis] += voxels.low[axis] * placement.voxel_size[axis];
        placement.dims = to_index3(voxels.size());
    }

    Range voxels;
    Placement placement;
    std::optional<MovedMesh> moved;  ///< Unless it starts where the run's grid does.
};

/// Finds the solid as far as distances depend on it, and trims the boundary to it.
WholeSolid trim_to_solid(Run& run, Boundary& boundary, const BandShape& shape) {
    // The survey comes before any tile, and takes as long.
    run.refuse_if_far_too_large(
        run.plan({.reach = reach_from_centres(2), .likely_set = brick_voxels / 2}));
    Backend& backend = run.backend;
    const Range grid{{0, 0, 0}, run.dims - 1};
    const Range bounds = snapped_bounds(backend, run.snapped);
    const double shortest = -largest(shape.scale * -1.0);
    const WiderGrid wider(run, bounds,
                          voxels_to_survey(run.dims, bounds, shape.reach() / shortest));
    const Range& voxels = wider.voxels;
    const Interior interior =
        interior_of(run, wider.moved ? wider.moved->mesh : run.snapped, wider.placement);
    const TilePlan plan{interior.layers.mesh, voxels.size(), solid_needs(backend, interior)};
    const Meter meter = std::exchange(run.meter, run.meter.slice(0.2, 1)).slice(0, 0.2);
    const InsideRule rule = interior.layers.rule;
    const bool is_exact = !rule.is_signed() && !interior.is_open && !interior.seal;
    FaceRules rules{rule.weights(interior.facing), interior.facing.is_distinct.data(),
                    rule.is_parity(), is_exact, is_exact && rule.turns_faces()};
    const bool has_floor = !rules.is_exact || !grid.contains(voxels);
    const bool is_plain = rules.is_exact && !rules.by_parity && rules.weights.own == nullptr;
    SolidSurvey survey = survey_solid(backend, plan, voxels, meter,
                                      [&](const BinnedTile& tile, Buffer<u32>& doubts) {
                                          if (!is_plain) return solid(tile, interior);
                                          Buffer<u64> overlaps;
                                          Chunk chunk = solid(tile, interior.layers, &overlaps);
                                          doubts = find_doubts(tile, chunk.set, overlaps);
                                          return chunk;
                                      });
    if (interior.layers.all.empty() || survey.keys.size() == 0) {
        survey.only_tile.reset();
        return {std::move(survey)};
    }
    backend.meter = meter.slice(1, 1);
    survey.doubted = is_plain
                         ? complete_doubts(backend, boundary.mesh(), survey.solid(), survey.doubts)
                         : all_bricks(plan.dims);
    // Closed parts that lie so thick are often copies, or touch. Each face then needs one look.
    Buffer<std::int8_t> is_distinct;
    if (rules.is_directed && !survey.doubted.empty() && interior.facing.parts > 1 &&
        interior.area > 2 * box_area(bounds)) {
        if (!interior.is_faced) {
            is_distinct = find_distinct_faces(backend, run.mesh);
            rules.is_distinct = is_distinct.data();
        }
        survey.doubts = {};
        survey.doubted = all_bricks(plan.dims);
    }
    survey_edges(backend, plan, rules, survey);
    if (!survey.doubted.empty()) boundary.trim(survey, rules);
    return {std::move(survey), has_floor, interior.seal.has_value()};
}

/// Channels come from the mesh's own triangles within `reach` voxels.
void cover_band(Run& run, Boundary& boundary, const Band& band, const BandShape& shape,
                const TileNeeds& needs, const Stage& stage) {
    std::optional<OwnedSearch> search;
    // A hole's closure may be far from any of them.
    const bool searches = run.options.channels.any() &&
                          (!band.uses_lists() || band.is_crowded() || !shape.level.is_plain() ||
                           (is_distance(run.options.mode) && boundary.has_closures()));
    if (band.uses_lists() && !searches) boundary.release_bvhs();
    if (searches) {
        search.emplace(run.backend, boundary.own_bvh(), shape.scale,
                       is_distance(run.options.mode) ? HUGE_VAL : shape.width);
    }
    run.cover(run.plan(band.uses_lists() ? boundary.mesh() : run.snapped, needs), stage,
              search ? &search->view() : nullptr);
}

void make_distances(Run& run, bool is_signed) {
    const BandShape shape = shape_of(run);
    Boundary boundary(run.backend, run.bvh);
    refuse_if_too_large(run, boundary, shape);
    const WholeSolid whole = is_signed ? trim_to_solid(run, boundary, shape) : WholeSolid{};
    Band band(run.backend, boundary, whole.survey.solid(), shape, whole.has_floor);
    cover_band(run, boundary, band, shape, band.needs(),
               [&](const BinnedTile& tile) { return band.distances(tile, is_signed); });
    run.result.header.background = band.background();
}

}  // namespace

WholeSolid trim_to_solid(Run& run, Boundary& boundary) {
    return trim_to_solid(run, boundary, shape_of(run));
}

void make_sdf(Run& run) { make_distances(run, true); }
void make_udf(Run& run) { make_distances(run, false); }

void make_offset_solid(Run& run) {
    BandShape shape = shape_of(run);
    const double offset = magnitude(shape.level.offset);
    // Voxels with channels must be in bricks, as far inside the mesh as the offset reaches outside.
    shape.width = run.options.channels.any() ? 2 * offset + 2 : 1;
    Boundary boundary(run.backend, run.bvh);
    const WholeSolid whole = trim_to_solid(run, boundary, shape);
    const Band band(run.backend, boundary, whole.survey.solid(), shape, true);

    const bool adds_surface = run.options.mode == Mode::filled && offset == 0;
    shape.width = offset + 2;
    cover_band(run, boundary, band, shape, band.needs() | surface_needs(),
               [&](const BinnedTile& tile) {
                   const Chunk touched = adds_surface ? run.visible_surface(tile) : Chunk{};
                   return band.occupancy(tile, adds_surface ? &touched : nullptr);
               });
}

}  // namespace voxelize
