// Settles what "inside" means for one mesh, before any tile is filled.
#pragma once

#include "geometry/caps.hpp"
#include "prepare/loaded_mesh.hpp"

namespace voxelize {

struct OwnedCapTree {
    TreeShape shape{};
    Buffer<CapGroup> nodes{};
    Buffer<NumberedTriangle> triangles{};

    [[nodiscard]] CapTree view() const { return {shape, nodes.data(), triangles.data()}; }
};

OwnedCapTree build_cap_tree(Backend& backend, std::vector<NumberedTriangle> caps);

/// One way of counting the triangles. A voxel is inside if it is in any.
struct Layer {
    Weights weights{};
    CapTree caps{};
};

struct Interior {
    bool by_parity = false;
    bool is_open = false;
    bool is_planar = false;
    double area = 0;  ///< Of the mesh, in voxel faces.

    /// None for a planar mesh. Two if a closed mesh was repaired, which then keeps all it had.
    std::vector<Layer> layers{};
    std::vector<Warning> warnings{};

    // What the layers point to.
    Buffer<Triangle> added{};
    Buffer<std::int8_t> own_weights{}, added_weights{};
    OwnedCapTree cap_tree{};
};

Interior plan_interior(Backend& backend, LoadedMesh& mesh, const SnappedMesh& snapped,
                       const Placement& grid, Inside rule);

}  // namespace voxelize
