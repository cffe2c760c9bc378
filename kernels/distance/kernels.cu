// The kernels that measure distances.
#include "distance/list_steps.hpp"
#include "distance/sign_steps.hpp"
#include "distance/tree_steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(CountFrames);
VX_KERNEL(ListEntries);
VX_KERNEL(MakeFrames);
VX_KERNEL(MeasureStretches);
VX_KERNEL(MeasureFromFrames);
VX_KERNEL(RefineCells<LevelBand>);
VX_KERNEL(GatherCandidates);
VX_KERNEL(MeasureFromCandidates<ExactNearest>);
VX_KERNEL(MeasureFromCandidates<FrameNearest>);
VX_KERNEL(SplitValues);
VX_PUBLISHING_KERNEL(SampleBand);
VX_KERNEL(CopySolid);
VX_KERNEL(ExtendRuns);
VX_KERNEL(MarkSolidFloor);
VX_KERNEL(AddOuterSurface);
VX_PUBLISHING_KERNEL(FindLargestValue);

}  // namespace voxelize
