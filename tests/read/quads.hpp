// One textured square in each format that has textures.
#pragma once

#include <vector>

#include "support/paths.hpp"

namespace voxelize::test {

/// It runs from (0, 0) to (8, 8) at z = 0.5. With y up, its quarters are red and green above, and
/// blue and yellow below.
std::vector<std::filesystem::path> write_quartered_quads(ScratchFolder& folder);

}  // namespace voxelize::test
