// The kernels that build a tree of boxes.
#include "runtime/cuda/launch.cuh"
#include "trees/steps.hpp"

namespace voxelize {

VX_KERNEL(BoundTriangles);
VX_KERNEL(KeyTriangles);
VX_KERNEL(GrowTree<BoxNode>);

}  // namespace voxelize
