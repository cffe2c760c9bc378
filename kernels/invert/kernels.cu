// The kernels that swap inside and outside.
#include "invert/steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(MarkFloor);
VX_KERNEL(InvertRuns);
VX_KERNEL(InvertMask);
VX_KERNEL(NegateValues);
VX_KERNEL(InvertShares);

}  // namespace voxelize
