// The short cut for meshes whose faces need no second look.
#pragma once

#include <optional>

#include "prepare/mesh_views.hpp"
#include "runtime/backend.hpp"

namespace voxelize {

struct CleanMesh {
    u64 parts;
    double area;  ///< In voxel faces.
};

/// Nothing, unless its indices show the mesh to be closed parts that all face outward.
std::optional<CleanMesh> as_clean_mesh(Backend& backend, const SnappedMesh& mesh);

}  // namespace voxelize
