// The kernels that every filter shares.
#include "filters/component_steps.hpp"
#include "filters/derive.hpp"
#include "filters/feature_transform_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(FillBrickTable);
VX_KERNEL(FindBrickStates);
VX_LIST_KERNELS(VaryingBricks);
VX_LIST_KERNELS(MarkedBoxes);
VX_KERNEL(MarkInfluenced);
VX_PUBLISHING_KERNEL(BoundContents);

VX_KERNEL(PackDraft);
VX_KERNEL(GatherChannel);
VX_KERNEL(GatherLabels);

VX_KERNEL(SeedsOfVertices);
VX_KERNEL(ChainRoughCorners);
VX_KERNEL(FindBorderVoxels);
VX_KERNEL(SeedsOfVoxels);
VX_KERNEL(PlantSeeds);
VX_PUBLISHING_KERNEL(PersistentThreads<SweepSeeds>);

VX_KERNEL(FindWalls);
VX_KERNEL(SizeComponents);
VX_LIST_KERNELS(SizedComponents);
VX_KERNEL(NumberComponents);
VX_KERNEL(DrawComponents);

}  // namespace voxelize
