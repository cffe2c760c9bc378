#include "trees/trees.hpp"

#include "prepare/steps.hpp"

namespace voxelize {

Pairs sort_for_tree(Backend& backend, const TreeInput& input, u64 count) {
    const u64 triangles = input.mesh.count();
    const auto bounds = Buffer<RangeTally>::zeroed(backend, 1);
    Pairs pairs(backend, triangles);
    run_step(backend, triangles, BoundTriangles{input.mesh, bounds.data()});
    run_step(backend, triangles, KeyTriangles{input, bounds.data(), pairs.arrays()});
    pairs.sort(backend);
    pairs.shorten(count);
    return pairs;
}

OwnedDistanceTree build_distance_tree(Backend& backend, SnappedMesh mesh) {
    mesh.added_count = 0;
    return {build_tree<BoxNode>(backend, {mesh, nullptr}, mesh.count())};
}

}  // namespace voxelize
