// Decides which way each face counts, from the mesh alone and whatever the grid.
#pragma once

#include <voxelize/options.hpp>

#include "prepare/prepared_mesh.hpp"

namespace voxelize {

struct Facing {
    /// For each face: 1 as it is, -1 turned or 0 dropped. Empty if all are 1.
    Buffer<std::int8_t> weights{};
    u64 counted = 0;  ///< The faces that have one.

    /// The same for the closed parts alone. Empty unless open ones could clear what they hold.
    Buffer<std::int8_t> closed_weights{};

    u64 parts = 1;
    std::vector<Warning> warnings{};
};

/// For the rules `automatic`, `hidden` and `below`, with `up` an axis. The host does it if the back
/// end has no room.
Facing face_mesh(Backend& backend, const PreparedMesh& mesh, Inside rule, i32 up);

}  // namespace voxelize
