// Settles what "inside" means for one mesh, before any tile is filled.
#pragma once

#include "enclosure/seal.hpp"
#include "inside/layers.hpp"

namespace voxelize {

struct Interior {
    Layers layers;
    Facing facing{};
    std::optional<Seal> seal{};  ///< For `hidden`, and for `auto` unless the layers hold all.

    bool is_faced = false;  ///< Whether `facing` is from `face_mesh`.
    bool is_open = false;
    bool is_planar = false;
    double area = 0;  ///< Of the faces that count, in voxel faces.
    std::vector<Warning> warnings{};
};

Interior plan_interior(Backend& backend, const PreparedMesh& mesh, const SnappedMesh& snapped,
                       const Placement& grid, InsideRule rule);

/// The same with the layers alone.
Interior plan_unsealed(Backend& backend, const PreparedMesh& mesh, const SnappedMesh& snapped,
                       const Placement& grid, InsideRule rule);

}  // namespace voxelize
