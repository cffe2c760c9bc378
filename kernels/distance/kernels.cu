// The kernels that measure distances.
#include "distance/list_steps.hpp"
#include "distance/sign_steps.hpp"
#include "distance/tree_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/turns.hpp"

namespace voxelize {

VX_KERNEL(CountFrames);
VX_KERNEL(ListEntries);
VX_KERNEL(MakeFrames);
VX_KERNEL(MeasureStretches);
VX_KERNEL(MeasureFromFrames);
VX_KERNEL(RefineCells<LevelBand>);
VX_PUBLISHING_KERNEL(InTurns<GatherCandidates>);
VX_PUBLISHING_KERNEL(InTurns<MeasureOctets<ExactNearest>>);
VX_PUBLISHING_KERNEL(InTurns<MeasureOctets<FrameNearest>>);
VX_PUBLISHING_KERNEL(InTurns<SearchShares<ExactNearest>>);
VX_PUBLISHING_KERNEL(InTurns<SearchShares<FrameNearest>>);
VX_KERNEL(FinishHardOctets<ExactNearest>);
VX_KERNEL(FinishHardOctets<FrameNearest>);
VX_KERNEL(SplitValues);
VX_PUBLISHING_KERNEL(SampleBand);
VX_KERNEL(CopySolid);
VX_KERNEL(ExtendRuns);
VX_KERNEL(MarkSolidFloor);
VX_KERNEL(AddOuterSurface);
VX_PUBLISHING_KERNEL(FindLargestValue);

}  // namespace voxelize
