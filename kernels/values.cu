// The kernels of distances, channels and dense copies.
#include "launch.cuh"
#include "steps/claims.hpp"
#include "steps/dense.hpp"
#include "steps/distance.hpp"
#include "steps/refine.hpp"
#include "steps/shade.hpp"
#include "steps/surface.hpp"

namespace voxelize {

VX_KERNEL(CopyTriangles);
VX_KERNEL(RefineCells<NearSurface>);
VX_KERNEL(CountFrames);
VX_KERNEL(ListFrames);
VX_KERNEL(MeasureFromFrames);
VX_KERNEL(MeasureFromTree);
VX_KERNEL(CountBrickVoxels);
VX_KERNEL(PackValues);
VX_PUBLISHING_KERNEL(FindLargestValue);
VX_KERNEL(Rasterize<OverlapRule, ClaimSetVoxels>);
VX_KERNEL(Rasterize<ThinRule, ClaimSetVoxels>);
VX_KERNEL(ClaimNearVoxels);
VX_KERNEL(ClaimFromTree);
VX_KERNEL(ShrinkTexture);
VX_KERNEL(ShadeVoxels);
VX_KERNEL(Fill<float>);
VX_KERNEL(CopyDense<u8>);
VX_KERNEL(CopyDense<float>);
VX_KERNEL(CountCoordinates);
VX_KERNEL(CopyCoordinates);

}  // namespace voxelize
