// The kernels that prepare textures.
#include "runtime/cuda/launch.cuh"
#include "shade/materials_view.hpp"

namespace voxelize {

VX_KERNEL(ShrinkTexture);
VX_KERNEL(ListUvEdges);
VX_KERNEL(JoinIslands);
VX_KERNEL(ListShores);
VX_KERNEL(MeasureClearances);

}  // namespace voxelize
