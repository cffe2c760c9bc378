// The kernels that measure and snap a mesh.
#include "prepare/steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

/// It waits on memory, which more threads hide.
template <>
inline constexpr int cuda::blocks_at_once<SnapVertices> = cuda::more_blocks_at_once;

VX_KERNEL(TransformVertices);
VX_KERNEL(ReverseTriangles);
VX_PUBLISHING_KERNEL(MeasureMesh);
VX_KERNEL(SnapVertices);
VX_KERNEL(MoveVertices);
VX_KERNEL(BoundTriangles);
VX_PUBLISHING_KERNEL(BoundTriangles);

}  // namespace voxelize
