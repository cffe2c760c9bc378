// The kernels that fill the channels.
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"
#include "shade/claim_steps.hpp"
#include "shade/dual_steps.hpp"
#include "shade/steps.hpp"

namespace voxelize {

VX_KERNEL(JudgeAlpha);
VX_KERNEL(ClaimSetVoxels);
VX_PUBLISHING_KERNEL(PersistentThreads<ClaimNearVoxels>);
VX_KERNEL(ShadeVoxels);
VX_PUBLISHING_KERNEL(PersistentThreads<PlaceDualVertices>);

}  // namespace voxelize
