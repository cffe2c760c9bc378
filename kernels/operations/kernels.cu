// The kernels that make a chunk of another.
#include "operations/channel_steps.hpp"
#include "operations/invert_steps.hpp"
#include "operations/relist_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(MarkFloor);
VX_KERNEL(InvertRuns);
VX_KERNEL(InvertMask);
VX_KERNEL(NegateValues);
VX_KERNEL(InvertShares);

VX_LIST_KERNELS(DistinctKeys);
VX_KERNEL(RelistBricks);
VX_KERNEL(RepackField);

VX_KERNEL(TurnNormals);
VX_KERNEL(CountLabels);
VX_KERNEL(MapLabels);

}  // namespace voxelize
