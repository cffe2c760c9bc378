// From a contour to a mesh that can be shipped: fair, without crumbs, and simplified.
#pragma once

#include "remesh/linked_mesh.hpp"

namespace voxelize {

struct RemeshPlan {
    Float3 sides;  ///< Of a voxel, as shares of the longest.
    bool is_smooth, is_mirrored, has_colors;
    float tolerance;  ///< In the longest side.
    u64 faces;        ///< Unless it is 0, it takes the place of the tolerance.
};

/// Relaxes terraces, undoes folds and crossings, and drops crumbs. It uses the anchors up.
void fair(Backend& backend, IndexedMesh& mesh, const RemeshPlan& plan);

/// It may have more than `plan.faces` triangles, if no more can go.
IndexedMesh simplified(Backend& backend, IndexedMesh mesh, const RemeshPlan& plan,
                       const Meter& meter);

struct CrossingSearch {
    u8 flags = 0;  ///< As in `TrianglesToTest`.
    const Vector<u32>* mirrors = nullptr;
    bool is_within_parts = false;
};

/// Sets the marks of the vertices of triangles that cross, and the last one if there are any.
void mark_crossings(Backend& backend, const IndexedMesh& mesh, const CrossingSearch& search,
                    const Buffer<u32>& marks);

}  // namespace voxelize
