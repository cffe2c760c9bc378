// Finds a mesh's copies, patches and bodies, by the positions of its vertices.
#pragma once

#include "runtime/buffer.hpp"
#include "topology/faces.hpp"

namespace voxelize {

struct FacePatches {
    // One element for each face.
    Buffer<Face> faces{};
    Buffer<std::int8_t> is_kept{};
    Buffer<std::int8_t> is_distinct{};  ///< 0 for a later copy, and -1 for a double-sided face.
    Buffer<PatchSums> sums{};

    u64 count = 0;
    u64 kept_count = 0;  ///< Of faces.
    u64 area = 0;
};

/// `mesh` is snapped to `shape_units`, and `up` is an axis.
FacePatches find_patches(Backend& backend, const SnappedMesh& mesh, i32 up);

}  // namespace voxelize
