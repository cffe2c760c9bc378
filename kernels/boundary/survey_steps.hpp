// Moving the snapped mesh by whole voxels.
#pragma once

#include "prepare/mesh_views.hpp"

namespace voxelize {

/// Over vertices.
struct MoveVertices {
    const SnappedVertex* from;
    Point by;
    SnappedVertex* to;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        to[vertex] = {from[vertex].point + by, from[vertex].fault};
    }
};

}  // namespace voxelize
