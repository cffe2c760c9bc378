// The kernels that label the inside of solids.
#include "labels/paint_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_LIST_KERNELS(PlacedBricks);
VX_KERNEL(MeasureParts);
VX_LIST_KERNELS(CutsOfRuns);
VX_KERNEL(BidForVoxels);
VX_KERNEL(TakeBids);
VX_LIST_KERNELS(UnlabelledBricks);
VX_KERNEL(MaskUnlabelled);
VX_KERNEL(TakeNearestParts);
VX_LIST_KERNELS(ChangesOfLabel);
VX_KERNEL(ExtendLabels);

}  // namespace voxelize
