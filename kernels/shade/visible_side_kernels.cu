// The kernels that find the visible side.
#include "runtime/cuda/launch.cuh"
#include "runtime/turns.hpp"
#include "shade/contest_steps.hpp"

namespace voxelize {

VX_KERNEL(ContestSetVoxels);
VX_PUBLISHING_KERNEL(InTurns<ContestNearVoxels>);
VX_PUBLISHING_KERNEL(InTurns<CastRays>);

}  // namespace voxelize
