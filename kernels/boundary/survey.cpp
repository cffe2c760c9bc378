#include "boundary/survey.hpp"

#include "bricks/arrays.hpp"

namespace voxelize {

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
                         bool with_edges, const std::function<Chunk(const BinnedTile&)>& solid) {
    SolidSurvey survey{voxels};
    // A crossing counts at the next centre along each axis.
    plan.needs = plan.needs | TileNeeds{.reach = {brick_units / 2 + 1 + half_voxel, 0},
                                        .bytes_per_brick = 4 * sizeof(BrickWords)};
    std::vector<Buffer<BrickKey>> keys;
    std::vector<Buffer<u64>> set;
    std::vector<Buffer<u16>> runs;
    std::array<std::vector<Buffer<u64>>, 4> edges;
    const auto keep = [](auto& array, auto& parts) {
        array.leave_budget();
        parts.push_back(std::move(array));
    };
    for_each_tile(backend, plan, meter, [&](BinnedTile& tile, double) {
        if (tile.bricks.count == 0) return;
        Chunk chunk = solid(tile);
        SolidSurvey part;
        if (with_edges) {
            for (Buffer<u64>& mask : part.edges)
                mask = Buffer<u64>::zeroed(backend, chunk.set.size());
            run_step(backend, tile.work.count, MarkCrossings{tile.work, part.edge_masks()});
        }
        keep(tile.keys, keys);
        keep(chunk.set, set);
        keep(chunk.runs, runs);
        for (std::size_t i = 0; i < edges.size(); ++i) keep(part.edges[i], edges[i]);
    });
    survey.keys = concatenated(backend, std::move(keys));
    survey.set = concatenated(backend, std::move(set));
    survey.runs = concatenated(backend, std::move(runs));
    for (std::size_t i = 0; i < edges.size(); ++i)
        survey.edges[i] = concatenated(backend, std::move(edges[i]));
    return survey;
}

}  // namespace voxelize
