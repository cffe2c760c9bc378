// The kernels that decide what is inside.
#include "launch.cuh"
#include "steps/edges.hpp"
#include "steps/flood.hpp"
#include "steps/fraction.hpp"
#include "steps/refine.hpp"

namespace voxelize {

VX_PUBLISHING_KERNEL(SumEdges);
VX_KERNEL(BucketEdges);
VX_KERNEL(ListOpenEdges);
VX_PUBLISHING_KERNEL(FindRepeatedEdge);
VX_PUBLISHING_KERNEL(CountOffPlane);
VX_KERNEL(RefineCells<NearHalfWinding>);
VX_KERNEL(MarkInsideFloor);
VX_KERNEL(AddCrossings);
VX_KERNEL(SumCrossings);
VX_KERNEL(AccumulateCrossings);
VX_KERNEL(RoundCaps);
VX_KERNEL(SubtractCaps);
VX_KERNEL(UniteMasks);
VX_KERNEL(AddShares);
VX_KERNEL(SumShares);
VX_KERNEL(AddSample);
VX_KERNEL(MaskShares);
VX_KERNEL(CountRooms);
VX_KERNEL(JoinSpaces);
VX_KERNEL(FillSpaces);
VX_KERNEL(CopyFilled);

}  // namespace voxelize
