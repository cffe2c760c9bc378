// Builds BVHs over triangles, in the back end's memory.
#pragma once

#include <optional>

#include "bvh/lbvh.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {

template <class Node>
struct OwnedBvh {
    Buffer<Node> nodes{};
    Buffer<BvhLeaf> leaves{};

    [[nodiscard]] Bvh<Node> view() const {
        return {nodes.data(), leaves.data(), static_cast<u32>(leaves.size())};
    }
};

/// The `count` triangles that have a weight, in the order of a BVH's leaves.
Pairs sort_by_morton_code(Backend& backend, const BvhInput& input, u64 count);

/// A new kind of node needs its `BuildLbvh` in a `kernels.cu`.
template <class Node>
OwnedBvh<Node> build_bvh(Backend& backend, const BvhInput& input, u64 count) {
    if (count == 0) return {};
    const Pairs sorted = sort_by_morton_code(backend, input, count);
    OwnedBvh<Node> bvh{{backend, count - 1}, {backend, count}};
    const auto arrivals = Buffer<u32>::zeroed(backend, count);
    run_step(backend, count,
             BuildLbvh<Node>{input, sorted.view(), arrivals.data(), bvh.leaves.data(),
                             bvh.nodes.data()});
    return bvh;
}

using OwnedBoxBvh = OwnedBvh<BoxNode>;

/// Over a mesh's own triangles. It is built when first asked for, and serves all stages of a run.
class LazyBvh {
public:
    LazyBvh(Backend& backend, const SnappedMesh& mesh)
        : backend_(backend), mesh_{mesh.source, mesh.vertices, nullptr, 0} {}

    [[nodiscard]] const SnappedMesh& mesh() const { return mesh_; }

    [[nodiscard]] BoxBvh view() {
        if (!built_) built_ = build_bvh<BoxNode>(backend_, {mesh_, nullptr}, mesh_.count());
        return built_->view();
    }

    /// Ends the life of its views.
    void release() { built_.reset(); }

private:
    Backend& backend_;
    SnappedMesh mesh_;
    std::optional<OwnedBoxBvh> built_;
};

}  // namespace voxelize
