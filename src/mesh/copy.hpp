// A mesh of its own from a view, however the caller lays its arrays out.
#pragma once

#include <voxelize/mesh.hpp>

namespace voxelize {

/// Whether all of its geometry is in `positions` and `indices`.
inline bool is_plain(const MeshView& view) {
    return !view.interleaved && view.short_indices.empty() && view.is_indexed;
}

/// What a copy takes besides the geometry.
struct MeshExtras {
    bool appearance = false;
    bool parts = false;
};

/// Throws `InputError` if the arrays' lengths do not agree.
Mesh copy_mesh(const MeshView& view, MeshExtras extras);

}  // namespace voxelize
