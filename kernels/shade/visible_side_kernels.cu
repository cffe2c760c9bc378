// The kernels that find the visible side.
#include "runtime/cuda/launch.cuh"
#include "shade/contest_steps.hpp"
#include "surface/steps.hpp"

namespace voxelize {

VX_KERNEL(Rasterize<OverlapRule, ContestSetVoxels>);
VX_KERNEL(Rasterize<ThinRule, ContestSetVoxels>);
VX_KERNEL(ContestNearVoxels);
VX_KERNEL(CastRays);

}  // namespace voxelize
