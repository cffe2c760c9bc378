// The kernels that build trees.
#include "geometry/winding_tree.hpp"
#include "runtime/cuda/launch.cuh"
#include "trees/steps.hpp"

namespace voxelize {

VX_KERNEL(KeyTriangles);
VX_KERNEL(GrowTree<BoxNode>);
VX_KERNEL(GrowTree<WindingNode>);
VX_KERNEL(GrowTree<RimNode>);

}  // namespace voxelize
