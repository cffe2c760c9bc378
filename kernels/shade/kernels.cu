// The kernels that fill the channels.
#include "runtime/cuda/launch.cuh"
#include "shade/claim_steps.hpp"
#include "shade/steps.hpp"
#include "surface/steps.hpp"

namespace voxelize {

VX_KERNEL(Rasterize<OverlapRule, SetShowingBits>);
VX_KERNEL(Rasterize<ThinRule, SetShowingBits>);
VX_KERNEL(Rasterize<OverlapRule, ClaimSetVoxels>);
VX_KERNEL(Rasterize<ThinRule, ClaimSetVoxels>);
VX_KERNEL(ClaimNearVoxels);
VX_KERNEL(ShadeVoxels);

}  // namespace voxelize
