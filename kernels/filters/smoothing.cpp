#include "filters/feature_transform.hpp"
#include "filters/filters.hpp"
#include "filters/smoothing_steps.hpp"

namespace voxelize {
namespace {

constexpr double deviations_reached = 2.5;

WholeGrid blurred(Backend& backend, const WholeGrid& shares, i32 axis, double deviation) {
    const auto radius = static_cast<i32>(std::ceil(deviations_reached * deviation));
    std::vector<float> weights;
    float total = 0;
    for (i32 step = 0; step <= radius; ++step) {
        weights.push_back(
            static_cast<float>(std::rint(1024 * std::exp(-0.5 * std::pow(step / deviation, 2)))));
        total += (step == 0 ? 1.0F : 2.0F) * weights.back();
    }
    const auto uploaded = Buffer<float>::view_of(backend, weights);
    const ReadableGrid source(backend, shares);
    const Boxes varying = varying_boxes(backend, source);
    return derive(
        backend,
        {shares.header, bricks_reached(backend, shares.dims(), {{varying, {along(axis) * radius}}}),
         source},
        Blurred{uploaded.data(), total, axis, radius});
}

MeasureLevels::Tally measure(Backend& backend, const ReadableGrid& shares, double lowest,
                             double step) {
    const BrickList bricks = shares.grid.chunk.bricks(shares.grid.dims());
    return run_for_total(backend, bricks.count * brick_columns,
                         MeasureLevels{shares.view(), bricks, static_cast<float>(lowest),
                                       static_cast<float>(step), nullptr});
}

/// The level of the shares that holds this volume.
double level_for(Backend& backend, const ReadableGrid& shares, u64 volume) {
    double lowest = 0.001;
    double span = 0.998;
    for (i32 round = 0;; ++round) {
        span /= MeasureLevels::levels - 1;
        const MeasureLevels::Tally found = measure(backend, shares, lowest, span);
        u32 below = 0;
        while (below + 2 < MeasureLevels::levels && found.volumes[below + 1] >= volume) ++below;
        lowest += span * below;
        if (round == 0) continue;
        const auto more = static_cast<double>(found.volumes[below]);
        const auto less = static_cast<double>(found.volumes[below + 1]);
        return lowest +
               span * clamped((more - static_cast<double>(volume)) / greatest(more - less, 1.0),
                              0.0, 1.0);
    }
}

WholeGrid bare(const WholeGrid& grid) {
    WholeGrid same = grid.view();
    same.header.channels = {};
    same.header.label_names.clear();
    same.header.label_values.clear();
    return same;
}

}  // namespace

WholeGrid smoothed(Backend& backend, const WholeGrid& grid, double deviation) {
    WholeGrid shares = bare(grid);
    // A shell is smoothed as the voxels that it is.
    shares.header.mode = row_of(grid.kind()).mode;
    shares = converted(backend, std::move(shares), Mode::fraction, 0);
    const u64 volume = measure(backend, ReadableGrid(backend, shares), 0, 0).volumes[0];
    for (i32 axis = 2; axis >= 0; --axis)
        shares = blurred(backend, shares, axis, deviation / grid.sides()[axis]);

    WholeGrid result = [&] {
        const ReadableGrid source(backend, shares);
        const Boxes varying = varying_boxes(backend, source);
        return derive(backend,
                      {header_as(shares.header, GridKind::level_set, 2),
                       bricks_reached(backend, grid.dims(), {{varying}}), source},
                      Levelled{static_cast<float>(level_for(backend, source, volume)),
                               static_cast<float>(grid.unit())});
    }();
    shares = {};
    result = is_level_set(grid.kind())
                 ? redistanced(backend, result, grid.band(), Redistanced::only_signs)
                 : converted(backend, std::move(result), row_of(grid.kind()).mode, 0);
    GridHeader header = grid.header;
    header.mode = result.header.mode;
    header.background = result.header.background;
    if (!header.channels.any()) return result;

    const ReadableGrid source(backend, grid);
    const ReadableGrid shape(backend, result);
    const Boxes old_surface = varying_boxes(backend, source);
    const Boxes new_surface = varying_boxes(backend, shape);
    const FeatureTransform transform(backend, grid,
                                     contour_seeds(backend, source, old_surface, {0, 0, 0}, false),
                                     2 * deviations_reached * deviation + grid.band() + 1);
    return derive(backend,
                  {header, bricks_reached(backend, grid.dims(), {{old_surface}, {new_surface}}),
                   source, &shape},
                  Inherited{transform.view()});
}

}  // namespace voxelize
