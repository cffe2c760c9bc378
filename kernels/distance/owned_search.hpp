// A BVH, made ready for searches on one grid.
#pragma once

#include "distance/nearest_search.hpp"
#include "runtime/buffer.hpp"

namespace voxelize {

class OwnedSearch {
public:
    /// The BVH must outlive it. `scale` and `limit` are as in `NearestSearch`.
    OwnedSearch(Backend& backend, const BoxBvh& bvh, Real3 scale, double limit);

    [[nodiscard]] const NearestSearch& view() const { return view_; }

private:
    Buffer<TriangleShape> shapes_;
    Buffer<NodeSlab> slabs_;
    NearestSearch view_;
};

}  // namespace voxelize
