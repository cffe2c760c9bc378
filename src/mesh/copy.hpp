// A mesh of its own from a view, however the caller lays its arrays out.
#pragma once

#include <voxelize/mesh.hpp>

namespace voxelize {

/// Whether all of its geometry is in `positions` and `indices`.
inline bool is_plain(const MeshView& view) {
    return !view.interleaved && view.short_indices.empty() && view.is_indexed;
}

/// With only the colours and parts that `channels` need. Throws `InputError` if the arrays'
/// lengths do not agree.
Mesh copy_mesh(const MeshView& view, Channels channels);

inline Mesh copy_for_run(const MeshView& view, const Options& options) {
    Channels needed = options.channels;
    needed.alpha |= options.alpha_cutoff != 0;
    return copy_mesh(view, needed);
}

}  // namespace voxelize
