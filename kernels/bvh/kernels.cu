// The kernels that build BVHs.
#include "bvh/fast_winding_number.hpp"
#include "bvh/lbvh.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(KeyTriangles);
VX_KERNEL(BuildLbvh<BoxNode>);
VX_KERNEL(BuildLbvh<WindingNode>);
VX_KERNEL(BuildLbvh<BoundaryEdgeNode>);

}  // namespace voxelize
