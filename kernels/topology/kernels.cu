// The kernels that find how a mesh's faces join.
#include "runtime/cuda/launch.cuh"
#include "topology/edge_steps.hpp"

namespace voxelize {

VX_PUBLISHING_KERNEL(SumEdges);
VX_KERNEL(BucketEdges);
VX_KERNEL(ListOpenEdges);
VX_PUBLISHING_KERNEL(FindRepeatedEdge);
VX_PUBLISHING_KERNEL(CountOffPlane);

}  // namespace voxelize
