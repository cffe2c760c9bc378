// How a mesh's triangles are counted on one lattice.
#pragma once

#include "bvh/build.hpp"
#include "bvh/fast_winding_number.hpp"
#include "orientation/orientation.hpp"
#include "topology/boundary_edges.hpp"

namespace voxelize {

struct InsideRule {
    Inside kind;
    i32 up;  ///< An axis.

    [[nodiscard]] bool is_parity() const { return kind == Inside::parity; }
    [[nodiscard]] bool turns_faces() const { return kind != Inside::winding && !is_parity(); }
    [[nodiscard]] bool is_signed() const { return kind == Inside::hidden || kind == Inside::below; }

    [[nodiscard]] Weights weights(const Facing& facing) const {
        constexpr i32 all_three_rays = 7;
        return {facing.weights.data(), nullptr, is_parity() ? all_three_rays : 1};
    }
};

/// One way of counting the triangles. A voxel is inside if it is in any.
///
/// Its winding number has a whole part, from the crossings of triangles that close, and the rest
/// from the field of some that do not.
struct Layer {
    Weights weights{};     ///< Of those that close.
    WindingField field{};  ///< Its BVH is empty if all do.
    Weights field_weights{};
    Bvh<BoundaryEdgeNode> boundary_edges{};  ///< Empty unless the field is strict.
    bool is_fine = false;  ///< Whether the field is found at every centre, and not at one in eight.

    [[nodiscard]] bool is_closed() const { return field.bvh.count == 0; }
};

struct Layers {
    /// With no layer, nothing is inside.
    Layers(const SnappedMesh& mesh, Point dims, InsideRule rule)
        : mesh(mesh), dims(dims), rule(rule) {}

    void add_closed(const Facing& facing);
    /// The `area` of the faces that count is in voxel faces.
    void add_open(Backend& backend, const Facing& facing, double area);

    SnappedMesh mesh;  ///< With the triangles that close it.
    Point dims;
    InsideRule rule;
    std::vector<Layer> all;
    u64 open_edges = 0;
    std::optional<Weights> touching;  ///< Of the faces between which no gap is left, if any.

private:
    void note_touching(const Facing& facing);
    void take(Closure closure);

    Closure closure_;
    Buffer<std::int8_t> cap_weights_;
    OwnedBvh<WindingNode> winding_bvh_;
    OwnedBvh<BoundaryEdgeNode> boundary_edge_bvh_;
};

}  // namespace voxelize
