// The kernels that decide what is inside.
#include "inside/closure_steps.hpp"
#include "inside/fraction_steps.hpp"
#include "inside/open_steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(AddCrossings);
VX_KERNEL(SumCrossings);

VX_KERNEL(SortCells);
VX_KERNEL(SampleCells);
VX_KERNEL(PickCells);
VX_KERNEL(AddLineJumps);
VX_KERNEL(SumCorners);
VX_KERNEL(BoundBends);
VX_KERNEL(CarryWindings<1>);
VX_KERNEL(CarryWindings<2>);
VX_KERNEL(CarryWindings<3>);
VX_KERNEL(SumDoubtful);
VX_KERNEL(MaskWindings);

VX_KERNEL(AddCoverage);
VX_KERNEL(SumCoverage);
VX_KERNEL(GatherSamples);
VX_KERNEL(GatherOverlaps);
VX_KERNEL(MaskCoverage);

}  // namespace voxelize
