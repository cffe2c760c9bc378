// The kernels that measure distances.
#include "distance/offset_steps.hpp"
#include "distance/sign_steps.hpp"
#include "distance/tiny_steps.hpp"
#include "distance/tree_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/free_warps.hpp"
#include "runtime/turns.hpp"

namespace voxelize {

VX_KERNEL(FillSquares);
VX_PUBLISHING_KERNEL(InTurns<LowerFromTiny>);
VX_KERNEL(CountFrames);
VX_KERNEL(ListEntries);
VX_KERNEL(MakeFrames);
VX_KERNEL(ByFreeWarps<MeasureFromFrames>);
VX_KERNEL(AddStretches);
VX_KERNEL(MoveToLevel);
VX_KERNEL(FitSlabs);
VX_PUBLISHING_KERNEL(InTurns<RefineCells<LevelBand>>);
VX_PUBLISHING_KERNEL(InTurns<GatherCandidates>);
VX_PUBLISHING_KERNEL(InTurns<MeasureOctets>);
VX_PUBLISHING_KERNEL(InTurns<SearchShares>);
VX_KERNEL(FinishHardOctets);
VX_KERNEL(SplitValues);
VX_PUBLISHING_KERNEL(SampleBand);
VX_KERNEL(CopySolid);
VX_KERNEL(ExtendRuns);
VX_KERNEL(MarkSolidFloor);
VX_KERNEL(AddOuterSurface);
VX_PUBLISHING_KERNEL(FindLargestValue);

}  // namespace voxelize
