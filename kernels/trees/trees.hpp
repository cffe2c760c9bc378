// Builds trees over triangles on the host, for the back end to search.
#pragma once

#include "geometry/caps.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/buffer.hpp"

namespace voxelize {

/// The owner of a `DistanceTree`'s or a `CapTree`'s arrays.
template <class View, class Node>
struct OwnedTree {
    TreeShape shape{};
    Buffer<Node> nodes{};
    Buffer<NumberedTriangle> triangles{};

    [[nodiscard]] View view() const { return {shape, nodes.data(), triangles.data()}; }
};

using OwnedDistanceTree = OwnedTree<DistanceTree, Range>;
using OwnedCapTree = OwnedTree<CapTree, CapGroup>;

OwnedDistanceTree build_distance_tree(Backend& backend, const SnappedMesh& mesh);
OwnedCapTree build_cap_tree(Backend& backend, std::vector<NumberedTriangle> caps);

}  // namespace voxelize
