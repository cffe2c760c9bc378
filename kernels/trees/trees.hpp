// Builds trees over triangles, in the back end's memory.
#pragma once

#include "runtime/run_step.hpp"
#include "trees/steps.hpp"

namespace voxelize {

template <class Node>
struct OwnedTree {
    Buffer<Node> nodes{};
    Buffer<TreeLeaf> leaves{};

    [[nodiscard]] Tree<Node> view() const {
        return {nodes.data(), leaves.data(), static_cast<u32>(leaves.size())};
    }
};

/// The `count` triangles that have a weight, in the order of a tree's leaves.
Pairs sort_for_tree(Backend& backend, const TreeInput& input, u64 count);

/// A new kind of node needs its `GrowTree` in a `kernels.cu`.
template <class Node>
OwnedTree<Node> build_tree(Backend& backend, const TreeInput& input, u64 count) {
    if (count == 0) return {};
    const Pairs sorted = sort_for_tree(backend, input, count);
    OwnedTree<Node> tree{{backend, count - 1}, {backend, count}};
    const auto arrivals = Buffer<u32>::zeroed(backend, count);
    run_step(backend, count,
             GrowTree<Node>{input, sorted.view(), arrivals.data(), tree.leaves.data(),
                            tree.nodes.data()});
    return tree;
}

struct OwnedDistanceTree : OwnedTree<BoxNode> {
    [[nodiscard]] DistanceTree view() const { return {OwnedTree::view()}; }
};

/// Over the mesh's own triangles.
OwnedDistanceTree build_distance_tree(Backend& backend, SnappedMesh mesh);

}  // namespace voxelize
