// The kernels that find the visible side.
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"
#include "shade/contest_steps.hpp"

namespace voxelize {

VX_KERNEL(ContestSetVoxels);
VX_PUBLISHING_KERNEL(PersistentThreads<ContestNearVoxels>);
VX_PUBLISHING_KERNEL(PersistentThreads<CastRays>);

}  // namespace voxelize
