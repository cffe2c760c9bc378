// The kernels that set the voxels of a surface.
#include "runtime/cuda/launch.cuh"
#include "surface/one_pass_steps.hpp"

namespace voxelize {

template <>
inline constexpr bool cuda::is_short_of_registers<ClassifyTriangles<RasterizeSmall>> = true;

VX_KERNEL(Rasterize<OverlapRule, SetBits>);
VX_KERNEL(Rasterize<ThinRule, SetBits>);
VX_KERNEL(ClassifyTriangles<RasterizeSmall>);
VX_KERNEL(RasterizeListed);
VX_PUBLISHING_KERNEL(GatherBricks);

}  // namespace voxelize
