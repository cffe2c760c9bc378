// A short way to the surface of a whole grid. It saves a small grid launches and a wait, and a mesh
// that is finer than its grid a pass over its triangles.
#pragma once

#include <optional>

#include "bricks/tiles.hpp"
#include "grid/chunk.hpp"

namespace voxelize {

struct OnePassResult {
    Chunk chunk;
    TriangleTally triangles;
};

/// It gives nothing for `thin`, where tiles are quicker, or if memory or its guess at the number of
/// bricks falls short.
std::optional<OnePassResult> rasterize_in_one_pass(Backend& backend, const TilePlan& plan,
                                                   Mode mode);

}  // namespace voxelize
