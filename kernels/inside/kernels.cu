// The kernels that decide what is inside.
#include "inside/fraction_steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(RefineCells<NearHalfWinding>);
VX_KERNEL(MarkInsideFloor);
VX_KERNEL(AddCrossings);
VX_KERNEL(SumCrossings);
VX_KERNEL(AccumulateCrossings);
VX_KERNEL(RoundCaps);
VX_KERNEL(SubtractCaps);
VX_KERNEL(AddCoverage);
VX_KERNEL(SumCoverage);
VX_KERNEL(AddSample);
VX_KERNEL(MaskCoverage);

}  // namespace voxelize
