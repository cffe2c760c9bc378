// The kernels that list the voxels of each triangle.
#include "runtime/cuda/launch.cuh"
#include "shade/hit_steps.hpp"
#include "surface/steps.hpp"

namespace voxelize {

VX_KERNEL(CountVoxelHits<OverlapRule>);
VX_KERNEL(CountVoxelHits<ThinRule>);
VX_KERNEL(ListVoxelHits<OverlapRule>);
VX_KERNEL(ListVoxelHits<ThinRule>);

}  // namespace voxelize
