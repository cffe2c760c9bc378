// The kernels that find the boundary of a solid.
#include "boundary/exposure_steps.hpp"
#include "boundary/piece_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/turns.hpp"

namespace voxelize {

template <>
inline constexpr int cuda::blocks_at_once<InTurns<FindBuriedSquares>> = 1;
template <>
inline constexpr int cuda::blocks_at_once<InTurns<LookCloser>> = 1;

VX_KERNEL(FindFacedVoxels);
VX_KERNEL(CountFacedVoxels);
VX_KERNEL(FindNearestFaces);
VX_KERNEL(DoubtBuriedFronts);
VX_KERNEL(DoubtDeepSlivers);
VX_PUBLISHING_KERNEL(SpreadDoubts);
VX_KERNEL(MarkCrossings);
VX_KERNEL(FindLowerBricks);
VX_KERNEL(FindInnerCrossings);
VX_KERNEL(ClassifyCells);
VX_KERNEL(CountClosures);
VX_KERNEL(ListClosures);
VX_KERNEL(CountPatches);
VX_PUBLISHING_KERNEL(FindSuspects);
VX_KERNEL(ListDoubtfulColumns);
VX_PUBLISHING_KERNEL(InTurns<FindBuriedSquares>);
VX_PUBLISHING_KERNEL(InTurns<LookCloser>);
VX_KERNEL(CountRectangles);
VX_KERNEL(ListRectangles);
VX_KERNEL(CountPieces);
VX_KERNEL(ListPieces);
VX_PUBLISHING_KERNEL(KeepWholeTriangles);
VX_KERNEL(WeighTriangles);

}  // namespace voxelize
