#include "boundary/survey.hpp"

#include "runtime/compaction.hpp"

namespace voxelize {
namespace {

/// A crossing counts at the next centre along each axis.
constexpr Reach crossing_reach{brick_units / 2 + 1 + half_voxel, 0};

/// Up to 1024 voxels a side, going over all contacts again is quicker than finding some anew.
constexpr u64 most_places_of_kept_tile = u64{1} << 21;

}  // namespace

Range voxels_to_survey(Point dims, const Range& mesh, double margin) {
    // The least lets a crop of a small mesh cut its faces as the whole grid does. The most keeps a
    // crop of a vast one quick.
    const auto layers =
        static_cast<i32>(clamped<double>(margin + 3, 128, greatest(512, largest(dims))));
    const Range grid{{0, 0, 0}, dims - 1};
    const Range near = Range{(mesh.low - voxel_units) >> 8, (mesh.high + voxel_units) >> 8} &
                       Range{grid.low - layers, grid.high + layers};
    if (near.empty()) return grid;
    return {(lower(grid.low, near.low) >> 3) * 8, upper(grid.high, near.high)};
}

SolidSurvey survey_solid(Backend& backend, TilePlan plan, const Range& voxels, const Meter& meter,
                         const SurveyStage& solid) {
    plan.needs =
        plan.needs | TileNeeds{.reach = crossing_reach, .bytes_per_brick = 2 * sizeof(BrickWords)};
    std::vector<Buffer<BrickKey>> keys;
    std::vector<Buffer<u64>> set;
    std::vector<Buffer<u16>> runs;
    std::vector<Buffer<u32>> doubts;
    std::unique_ptr<BinnedTile> only_tile;
    const auto keep = [](auto& array, auto& parts) {
        array.leave_budget();
        parts.push_back(std::move(array));
    };
    for_each_tile(backend, plan, meter, [&](BinnedTile& tile, double) {
        if (tile.bricks.count == 0) return;
        Buffer<u32> own_doubts;
        Chunk chunk = solid(tile, own_doubts);
        keep(tile.keys, keys);
        keep(chunk.set, set);
        keep(chunk.runs, runs);
        keep(own_doubts, doubts);
        if (tile.bricks.tile.contains(all_bricks(plan.dims)) &&
            tile.bricks.tile.volume() <= most_places_of_kept_tile)
            only_tile = std::make_unique<BinnedTile>(std::move(tile));
    });
    return {voxels,
            concatenated(backend, std::move(keys)),
            concatenated(backend, std::move(set)),
            concatenated(backend, std::move(runs)),
            concatenated(backend, std::move(doubts)),
            {},
            {},
            {},
            std::move(only_tile)};
}

void survey_edges(Backend& backend, TilePlan plan, const FaceRules& rules, SolidSurvey& survey) {
    const std::unique_ptr<BinnedTile> only_tile = std::move(survey.only_tile);
    if (survey.doubted.empty()) return;
    const u64 masks = rules.is_directed ? 7 : 4;
    {
        const OutsideBudget outside(backend);
        survey.edges = Buffer<u64>::zeroed(backend, masks * survey.set.size() + survey.keys.size());
    }
    const auto mask = [&](u64 number) { return survey.edges.data() + number * survey.set.size(); };
    survey.edge_masks = {{mask(1), mask(2), mask(3)},
                         {mask(masks - 3), mask(masks - 2), mask(masks - 1)},
                         mask(0),
                         {rules.is_exact ? mask(masks) : nullptr}};
    const auto mark = [&](BinnedTile& tile, double) {
        run_step(backend, tile.spread_work.count,
                 MarkCrossings{tile.spread_work, rules, survey.solid(), only_tile != nullptr,
                               survey.doubted, survey.doubts.data(), survey.edge_masks});
    };
    if (only_tile) return mark(*only_tile, 1);
    plan.needs = {crossing_reach};
    for_each_tile_within(backend, plan, survey.doubted, mark);
}

}  // namespace voxelize
