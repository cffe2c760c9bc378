// The kernels that find the visible side.
#include "runtime/cuda/launch.cuh"
#include "shade/contest_steps.hpp"

namespace voxelize {

VX_KERNEL(ContestSetVoxels);
VX_KERNEL(ContestNearVoxels);
VX_KERNEL(CastRays);

}  // namespace voxelize
