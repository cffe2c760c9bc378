// The kernels that find the boundary of a solid.
#include "boundary/exposure_steps.hpp"
#include "boundary/piece_steps.hpp"
#include "runtime/compaction.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

template <>
inline constexpr int cuda::blocks_at_once<PersistentThreads<FindBuriedSquares>> = 1;
template <>
inline constexpr int cuda::blocks_at_once<PersistentThreads<LookCloser>> = 1;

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
VX_LIST_KERNELS(Closures);
VX_KERNEL(CountPatches);
VX_PUBLISHING_KERNEL(PersistentThreads<FindSuspects>);
VX_KERNEL(ListDoubtfulColumns);
VX_PUBLISHING_KERNEL(ListFacesInBeams);
VX_PUBLISHING_KERNEL(PersistentThreads<FindBuriedSquares>);
VX_PUBLISHING_KERNEL(PersistentThreads<LookCloser>);
VX_LIST_KERNELS(ExposedSquares);
VX_LIST_KERNELS(Pieces);
VX_PUBLISHING_KERNEL(KeepWholeTriangles);
VX_KERNEL(WeighTriangles);

}  // namespace voxelize
