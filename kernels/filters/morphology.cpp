// Distances from a grid's own surface, and the offsets and conversions that follow from them.
#include "filters/feature_transform.hpp"
#include "filters/filters.hpp"

namespace voxelize {
namespace {

/// A longer offset goes in steps, so that memory follows the surface.
constexpr double longest_step = 12;

/// Up to this radius, occupancy is dilated exactly.
constexpr double largest_ball = 24;

/// The least in which a contour finds its sharp edges.
constexpr double usual_band = 3;

/// Within a voxel of these boxes and `spread` more, or everywhere if there is none.
WholeGrid slope_limited(Backend& backend, WholeGrid grid, Boxes doubts = {}, double spread = 0) {
    do {
        const ReadableGrid source(backend, grid);
        const Boxes varying = varying_boxes(backend, source);
        const Buffer<BrickKey> keys =
            bricks_reached(backend, grid.dims(), {{doubts, {grid.layers_within(spread) + 1}}});
        const OwnedBrickIndex changed(backend,
                                      {keys.data(), nullptr, nullptr, keys.size(), grid.voxels()});
        grid = derive(backend,
                      {.header = grid.header,
                       .keys = bricks_reached(backend, grid.dims(), {{varying}}),
                       .first = source,
                       .doubts = &doubts},
                      SlopeLimited{changed.view()});
        spread = 0;
    } while (doubts.size() != 0);
    return grid;
}

WholeGrid offset_level_set(Backend& backend, WholeGrid grid, double offset) {
    const float background = grid.header.background;
    const double band = grid.band();
    const bool starts_round = offset > 1 && band > 2.5;
    if (starts_round) {
        // Sheets have no contour to measure from until they have some thickness, and a round
        // edge is contoured better than a sharp one.
        const ReadableGrid source(backend, grid);
        const Boxes varying = varying_boxes(backend, source);
        grid = derive(backend,
                      {header_as(grid.header, GridKind::level_set, band - 1.001),
                       bricks_reached(backend, grid.dims(), {{varying}}), source},
                      Redistanced{{}, {}, Redistanced::both, 1, static_cast<float>(grid.unit())});
        offset -= 1;
    }
    const double steps = std::ceil(magnitude(offset) / longest_step);
    for (double step = 0; step < steps; ++step) {
        grid = redistanced(backend, grid, greatest(band, usual_band), Redistanced::both,
                           offset / steps, starts_round || step > 0);
        // Where a crevice has closed, what lies behind it is deeper than it seems.
        grid = redistanced(backend, grid, band,
                           offset > 0 ? Redistanced::outside : Redistanced::inside);
    }
    grid.header.background = background;
    return slope_limited(backend, std::move(grid));
}

WholeGrid dilated(Backend& backend, const WholeGrid& grid, double offset) {
    const ReadableGrid source(backend, grid);
    const Boxes varying = varying_boxes(backend, source);
    const double radius = magnitude(offset) + 1e-4;
    const FeatureTransform transform(backend, grid,
                                     border_seeds(backend, source, varying, offset > 0), radius);
    // The grid's border erodes too, and has no seeds.
    const Influence around{grid.layers_within(radius)};
    return derive(backend,
                  {header_as(grid.header, GridKind::occupancy),
                   bricks_reached(backend, grid.dims(), {{varying, around}}), source},
                  Dilated{transform.view(), static_cast<float>(radius), offset < 0});
}

}  // namespace

WholeGrid redistanced(Backend& backend, const WholeGrid& grid, double band,
                      Redistanced::Trust trust, double offset, bool is_round) {
    const ReadableGrid source(backend, grid);
    const Boxes varying = varying_boxes(backend, source);
    // What lies on the side that an offset went to is round, and has no edge to find.
    const bool sharpens = trust != Redistanced::only_signs && !is_round;
    const FeatureTransform transform(backend, grid,
                                     contour_seeds(backend, source, varying, {0, 0, 0}, sharpens),
                                     band + magnitude(offset));
    GridHeader header = header_as(grid.header, GridKind::level_set, band);
    if (magnitude(band - grid.band()) < 1e-4) header.background = grid.header.background;
    return derive(
        backend,
        {header, bricks_reached(backend, grid.dims(), {{varying}, transform.influence()}), source},
        Redistanced{transform.view(),
                    {},
                    trust,
                    static_cast<float>(grid.unit()),
                    static_cast<float>(offset * grid.unit())});
}

WholeGrid mended(Backend& backend, WholeGrid grid, const Boxes& doubts, double spread,
                 Redistanced::Trust trust) {
    if (doubts.size() == 0) return grid;
    const ReadableGrid source(backend, grid);
    const Buffer<BrickKey> keys =
        bricks_reached(backend, grid.dims(), {{doubts, {grid.layers_within(spread)}}});
    const Point margin = grid.layers_within(spread + grid.band()) + 8;
    const FeatureTransform transform(
        backend, grid, contour_seeds(backend, source, doubts, margin, true), grid.band());
    const Boxes varying = varying_boxes(backend, source);
    const OwnedBrickIndex doubted(backend,
                                  {keys.data(), nullptr, nullptr, keys.size(), grid.voxels()});
    const Redistanced rule{transform.view(), doubted.view(), trust, static_cast<float>(grid.unit()),
                           0};
    return slope_limited(
        backend,
        derive(backend, {grid.header, bricks_reached(backend, grid.dims(), {{varying}}), source},
               rule),
        doubts.view(), spread + 8);
}

WholeGrid converted(Backend& backend, WholeGrid grid, Mode mode, double band) {
    if (!grid.header.has_volume()) {
        if (mode == Mode::surface) return grid;
        grid = with_voids_filled(backend, std::move(grid));
    }
    if (mode == Mode::sdf) {
        if (!is_level_set(grid.kind()))
            return redistanced(backend, grid, band, Redistanced::only_signs);
        if (magnitude(band - grid.band()) < 1e-4) return grid;
        return redistanced(backend, grid, band, Redistanced::both);
    }
    if (mode != Mode::surface && kind_of(mode) == grid.kind()) {
        grid.header.mode = mode;
        return grid;
    }
    const ReadableGrid source(backend, grid);
    const Boxes varying = varying_boxes(backend, source);
    GridHeader header = header_as(grid.header, kind_of(mode));
    header.mode = mode;
    using enum Converted::To;
    return derive(backend,
                  {header, bricks_reached(backend, grid.dims(), {{varying, {{1, 1, 1}}}}), source},
                  Converted{mode == Mode::solid     ? solid
                            : mode == Mode::surface ? surface
                                                    : fraction});
}

WholeGrid offset_by(Backend& backend, WholeGrid grid, double offset) {
    if (offset == 0) return grid;
    if (is_level_set(grid.kind())) return offset_level_set(backend, std::move(grid), offset);
    const bool is_occupancy = grid.kind() == GridKind::occupancy;
    if (is_occupancy && magnitude(offset) <= largest_ball) return dilated(backend, grid, offset);
    const Mode mode = row_of(grid.kind()).mode;
    // Occupancy is measured between centres, which lie half a voxel from its faces.
    const double between_centres = is_occupancy ? std::copysign(0.3, offset) : 0;
    grid = redistanced(backend, grid, usual_band, Redistanced::only_signs);
    return converted(backend, offset_level_set(backend, std::move(grid), offset - between_centres),
                     mode, 0);
}

}  // namespace voxelize
