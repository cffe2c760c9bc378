// The kernels that measure distances.
#include "distance/bvh_steps.hpp"
#include "distance/offset_steps.hpp"
#include "distance/sign_steps.hpp"
#include "distance/tiny_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

VX_KERNEL(FillSquares);
VX_PUBLISHING_KERNEL(PersistentThreads<LowerFromTiny>);
VX_KERNEL(CountFrames);
VX_KERNEL(ListEntries);
VX_KERNEL(MakeFrames);
VX_PUBLISHING_KERNEL(PersistentThreads<MeasureFromFrames>);
VX_KERNEL(AddStretches);
VX_KERNEL(MoveToLevel);
VX_KERNEL(FitSlabs);
VX_PUBLISHING_KERNEL(PersistentThreads<RefineCells<LevelBand>>);
VX_PUBLISHING_KERNEL(PersistentThreads<GatherCandidates>);
VX_PUBLISHING_KERNEL(PersistentThreads<MeasureOctets>);
VX_PUBLISHING_KERNEL(PersistentThreads<SearchShares>);
VX_KERNEL(FinishHardOctets);
VX_KERNEL(SplitValues);
VX_PUBLISHING_KERNEL(SampleBand);
VX_KERNEL(CopySolid);
VX_KERNEL(ExtendRuns);
VX_KERNEL(MarkSolidFloor);
VX_KERNEL(AddOuterSurface);
VX_PUBLISHING_KERNEL(FindLargestValue);

}  // namespace voxelize
