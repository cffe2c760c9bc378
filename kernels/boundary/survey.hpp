// The whole solid at once, with the lattice edges that faces cross.
#pragma once

#include <array>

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
    std::array<Buffer<u64>, 4> edges{};

    [[nodiscard]] SolidMap solid() const {
        return {keys.data(), set.data(), runs.data(), keys.size(), voxels};
    }
    [[nodiscard]] EdgeMasks edge_masks() const {
        return {{edges[0].data(), edges[1].data(), edges[2].data()}, edges[3].data()};
    }
};

/// Gives a tile's solid, and may give its doubts.
using SurveyStage = std::function<Chunk(const BinnedTile&, Buffer<u32>& doubts)>;

/// `plan` is for a grid of `voxels`, and for `solid`.
SolidSurvey survey_solid(Backend& backend, TilePlan plan, const Range& voxels, const Meter& meter,
                         const SurveyStage& solid);

/// Adds the edges of `bricks`, on the same grid.
void survey_edges(Backend& backend, TilePlan plan, const Range& bricks, SolidSurvey& survey);

}  // namespace voxelize
