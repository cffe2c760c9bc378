#include "bvh/build.hpp"

#include "prepare/steps.hpp"

namespace voxelize {

Pairs sort_by_morton_code(Backend& backend, const BvhInput& input, u64 count) {
    const u64 triangles = input.mesh.count();
    const auto bounds = Buffer<RangeTally>::zeroed(backend, 1);
    Pairs pairs(backend, triangles);
    run_step(backend, triangles, BoundTriangles{input.mesh, bounds.data()});
    run_step(backend, triangles, KeyTriangles{input, bounds.data(), pairs.arrays()});
    pairs.sort(backend);
    pairs.shorten(count);
    return pairs;
}

}  // namespace voxelize
