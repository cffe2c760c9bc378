#include "filters/feature_transform.hpp"
#include "filters/filters.hpp"
#include "filters/thin_part_rules.hpp"

namespace voxelize {

WholeGrid with_thin_parts(Backend& backend, WholeGrid grid) {
    // A narrower band does not hold a valley's sides.
    if (!is_level_set(grid.kind()) || grid.band() < 1.9) return grid;
    const ReadableGrid source(backend, grid);
    const Boxes varying = varying_boxes(backend, source);
    const auto keys = [&] { return bricks_reached(backend, grid.dims(), {{varying}}); };
    const WholeGrid valleys =
        derive(backend, {{grid.header.placement, Mode::fraction}, keys(), source}, ThinValleys{});
    if (valleys.chunk.packed_voxels == 0) return grid;
    const ReadableGrid growth(backend, valleys);
    const FeatureTransform transform(
        backend, grid, border_seeds(backend, growth, varying_boxes(backend, growth), true),
        ThinPartPolicy::bridge + 2 * ThinPartPolicy::half_thickness);
    return derive(backend, {grid.header, keys(), source, &growth}, GrownValleys{transform.view()});
}

}  // namespace voxelize
