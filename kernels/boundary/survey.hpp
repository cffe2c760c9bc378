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
    std::array<Buffer<u64>, 4> edges{};

    [[nodiscard]] SolidMap solid() const {
        return {keys.data(), set.data(), runs.data(), keys.size(), voxels};
    }
    [[nodiscard]] EdgeMasks edge_masks() const {
        return {{edges[0].data(), edges[1].data(), edges[2].data()}, edges[3].data()};
    }
};

/// `plan` is for a grid of `voxels`, and for `solid`. Only trimming needs the edges.
SolidSurvey survey_solid(Backend& backend, TilePlan plan, const Range& voxels, const Meter& meter,
                         bool with_edges, const std::function<Chunk(const BinnedTile&)>& solid);

}  // namespace voxelize
