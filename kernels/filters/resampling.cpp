#include "filters/filters.hpp"
#include "filters/resampling_rules.hpp"

namespace voxelize {
namespace {

/// A level set is made coarser by this much at once, or its band would have to be very wide.
constexpr double largest_coarsening = 2.01;

/// A brick that varies is computed whole, so much finer grids are reached in steps too.
constexpr double largest_refinement = 4;

bool are_parallel(const LatticeMap& map) {
    const auto is_along_an_axis = [](Real3 axis) {
        return sum(magnitudes(axis)) <= largest(magnitudes(axis)) * (1 + 1e-7);
    };
    return is_along_an_axis(map.axes.x) && is_along_an_axis(map.axes.y) &&
           is_along_an_axis(map.axes.z);
}

Real3 lengths_of(const LatticeMap& map) {
    return {length(map.axes.x), length(map.axes.y), length(map.axes.z)};
}

Placement with_sides_times(Placement placement, const Real3& factors) {
    for (i32 axis = 0; axis < 3; ++axis) {
        placement.voxel_size[axis] *= factors[axis];
        placement.dims[axis] = static_cast<i32>(std::ceil(placement.dims[axis] / factors[axis]));
    }
    return placement;
}

WholeGrid resampled_at_once(Backend& backend, WholeGrid grid, const Placement& target,
                            double band) {
    const LatticeMap to_source = map_between(target, grid.header.placement);
    GridHeader header = grid.header;
    header.placement = target;
    if (is_distance(grid.kind())) {
        header = header_as(header, grid.kind(), band);
        // A value near the band's edge is interpolated from some beyond it.
        const double needed = header.background / grid.unit() + 1.75;
        if (!is_level_set(grid.kind())) {
            header.background = least(header.background, grid.header.background);
        } else if (needed > grid.band()) {
            const Range contents = contents_of(backend, grid);
            const Point margin = grid.layers_within(needed - grid.band() + 1);
            const bool is_cut = grid.header.provenance.has_fixed_bounds || contents.empty();
            const Range room =
                is_cut ? grid.voxels()
                       : hull(grid.voxels(), {contents.low - margin, contents.high + margin});
            return resampled_at_once(backend,
                                     redistanced(backend, recut(backend, std::move(grid), room),
                                                 needed + 0.01, Redistanced::both),
                                     target, band);
        }
    }
    const ReadableGrid source(backend, grid);
    const Boxes varying = varying_boxes(backend, source);
    const Influence influence{{1, 1, 1}, map_between(grid.header.placement, target)};
    Derivation how{.header = header,
                   .keys = bricks_reached(backend, to_point(target.dims), {{varying, influence}}),
                   .first = source,
                   .is_in_place = false};
    const bool is_shell = grid.kind() == GridKind::occupancy && !grid.header.has_volume();
    if (grid.kind() != GridKind::fraction && !is_shell)
        return derive(backend, std::move(how), AtCentres{to_source});
    const Real3 samples =
        are_parallel(to_source) ? Real3{0, 0, 0} : lengths_of(to_source) * 2.0 + 2.5;
    return derive(backend, std::move(how), OverVolumes{to_source, samples.as<i32>()});
}

}  // namespace

LatticeMap map_between(const Placement& from, const Placement& to) {
    Transform world;
    if (from.millimetres_per_unit && to.millimetres_per_unit)
        world = scaling(*from.millimetres_per_unit / *to.millimetres_per_unit);
    if (from.space && to.space && from.space != to.space) world = other_patient_space * world;
    const Transform map = voxels_to_world(to).inverse() * world * voxels_to_world(from);
    return {{to_real3(map.axes[0]), to_real3(map.axes[1]), to_real3(map.axes[2])},
            to_real3(map.offset)};
}

WholeGrid resampled(Backend& backend, WholeGrid grid, const Placement& target) {
    // The target in the grid's own unit, so that distances keep theirs until the end.
    Placement wanted = target;
    const std::optional<double> own_unit = grid.header.placement.millimetres_per_unit;
    const double to_own =
        own_unit && target.millimetres_per_unit ? *target.millimetres_per_unit / *own_unit : 1;
    wanted.origin = scaled(wanted.origin, to_own);
    wanted.voxel_size = scaled(wanted.voxel_size, to_own);
    wanted.millimetres_per_unit = own_unit;
    if (!wanted.space) wanted.space = grid.header.placement.space;

    const double band = grid.band();
    for (;;) {
        const Placement own = grid.header.placement;
        // How many of the target's voxels lie along each of the grid's.
        const Real3 ratios = lengths_of(map_between(own, wanted));
        const bool is_far_coarser =
            longest_side(wanted.voxel_size) > largest_coarsening * grid.unit() &&
            largest(ratios) < 1 && is_level_set(grid.kind());
        if (is_far_coarser) {
            grid =
                resampled_at_once(backend, std::move(grid), with_sides_times(own, {2, 2, 2}), band);
            continue;
        }
        if (largest(ratios) <= largest_refinement) break;
        const Range seen = map_between(wanted, own)(Range{{0, 0, 0}, to_point(wanted.dims) - 1});
        const Point margin = grid.layers_within(band) + 3;
        const Range needed = Range{seen.low - margin, seen.high + margin} & grid.voxels();
        if (needed.empty()) break;
        grid = recut(backend, std::move(grid), needed);
        const auto halved = [](double ratio) { return ratio > 2 ? 0.5 : 1; };
        const Placement finer = with_sides_times(
            grid.header.placement, {halved(ratios.x), halved(ratios.y), halved(ratios.z)});
        grid = resampled_at_once(backend, std::move(grid),
                                 part_of(finer, {{0, 0, 0}, to_point(finer.dims) - 1}), band);
    }
    grid = resampled_at_once(backend, std::move(grid), wanted, band);
    const std::optional<PatientSpace> space = grid.header.placement.space;
    grid.header.placement = target;
    grid.header.placement.space = space;
    if (!target.millimetres_per_unit) grid.header.placement.millimetres_per_unit = own_unit;
    if (is_distance(grid.kind()) && to_own != 1) {
        grid.header.background *= static_cast<float>(1 / to_own);
        run_step(backend, grid.chunk.packed_voxels,
                 ScaleDistances{static_cast<float>(1 / to_own), grid.header.background,
                                grid.chunk.field<float>(FieldId::values)});
    }
    return grid;
}

}  // namespace voxelize
