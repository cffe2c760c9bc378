// The kernels that measure distances.
#include "distance/steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(RefineCells<NearSurface>);
VX_KERNEL(CountFrames);
VX_KERNEL(ListFrames);
VX_KERNEL(MeasureFromFrames);
VX_KERNEL(MeasureFromTree);
VX_PUBLISHING_KERNEL(FindLargestValue);

}  // namespace voxelize
