// Decides which way each face counts, from the mesh alone and whatever the grid.
#pragma once

#include <voxelize/options.hpp>

#include "prepare/prepared_mesh.hpp"

namespace voxelize {

struct Facing {
    /// For each face: 1 as it is, -1 turned or 0 dropped. Empty if all are 1.
    Buffer<std::int8_t> weights{};
    u64 counted = 0;  ///< The faces that have one.

    /// The same for the closed parts alone. Empty unless open ones count too.
    Buffer<std::int8_t> closed_weights{};

    /// The same for the faces that may bound a cavity: those of closed parts, and those out of
    /// view.
    Buffer<std::int8_t> cavity_walls{};

    /// As `FacePatches`'. Empty if there may be no copies.
    Buffer<std::int8_t> is_distinct{};

    /// Whether some patch has both sides in view. It may seal space in, whatever its weight.
    bool has_sheets = false;

    u64 parts = 1;
    std::vector<Warning> warnings{};

    /// The same arrays, for as long as this keeps them.
    [[nodiscard]] Facing view() const {
        return {weights.view(),
                counted,
                closed_weights.view(),
                cavity_walls.view(),
                is_distinct.view(),
                has_sheets,
                parts,
                warnings};
    }
};

/// For the rules `automatic`, `hidden` and `below`, with `up` an axis. The host does it if the back
/// end has no room.
Facing face_mesh(Backend& backend, const PreparedMesh& mesh, Inside rule, i32 up);

/// The `is_distinct` of that alone, which takes no rays.
Buffer<std::int8_t> find_distinct_faces(Backend& backend, const PreparedMesh& mesh);

}  // namespace voxelize
