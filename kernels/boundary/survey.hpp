// The whole solid at once, with the lattice edges that faces cross.
#pragma once

#include <memory>

#include "boundary/crossing_steps.hpp"
#include "bricks/chunks.hpp"

namespace voxelize {

/// The voxels that distances on a grid depend on: its own, and those of the mesh within `margin`.
/// They start at a multiple of 8. `mesh` is in units.
Range voxels_to_survey(Point dims, const Range& mesh, double margin);

/// Its arrays are the size of a `solid` result's, and like one are outside the budget.
struct SolidSurvey {
    Range voxels{};
    Buffer<BrickKey> keys{};
    Buffer<u64> set{};
    Buffer<u16> runs{};
    Buffer<u32> doubts{};  ///< Zero for each brick that has no buried face. Empty if any may.
    Range doubted{};       ///< The bricks that may, counted as the keys are.
    Buffer<u64> edges{};
    EdgeMasks edge_masks{};                   ///< In `edges`.
    std::unique_ptr<BinnedTile> only_tile{};  ///< Of a small grid, until it has given the edges.

    [[nodiscard]] Accessor solid() const {
        return {keys.data(), set.data(), runs.data(), keys.size(), voxels};
    }
};

/// Gives a tile's solid, and may give its doubts.
using SurveyStage = std::function<Chunk(const BinnedTile&, Buffer<u32>& doubts)>;

/// `plan` is for a grid of `voxels`, and for `solid`.
SolidSurvey survey_solid(Backend& backend, TilePlan plan, const Range& voxels, const Meter& meter,
                         const SurveyStage& solid);

/// Adds the edges of the doubted bricks, if there are any, on the same grid.
void survey_edges(Backend& backend, TilePlan plan, const FaceRules& rules, SolidSurvey& survey);

}  // namespace voxelize
