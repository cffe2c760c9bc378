// The kernels that decide what is inside.
#include "inside/closure_steps.hpp"
#include "inside/fraction_steps.hpp"
#include "inside/open_steps.hpp"
#include "inside/touching_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

VX_KERNEL(AddCrossings);
VX_KERNEL(SumCrossings<false>);
VX_KERNEL(SumCrossings<true>);

VX_PUBLISHING_KERNEL(PersistentThreads<SortCells>);
VX_PUBLISHING_KERNEL(PersistentThreads<SampleCells>);
VX_KERNEL(PickCells);
VX_KERNEL(SumWholeParts);
VX_KERNEL(AddLineJumps);
VX_KERNEL(BoundBends);
VX_PUBLISHING_KERNEL(PersistentThreads<SumCracked>);
VX_PUBLISHING_KERNEL(PersistentThreads<SumCorners<4>>);
VX_KERNEL(CarryWindings<4, 1>);
VX_KERNEL(CarryWindings<4, 2>);
VX_KERNEL(CarryWindings<4, 3>);
VX_PUBLISHING_KERNEL(PersistentThreads<SumDoubtful<4>>);
VX_KERNEL(MaskWindings<4>);
VX_PUBLISHING_KERNEL(PersistentThreads<SumCorners<8>>);
VX_KERNEL(CarryWindings<8, 1>);
VX_KERNEL(CarryWindings<8, 2>);
VX_KERNEL(CarryWindings<8, 3>);
VX_PUBLISHING_KERNEL(PersistentThreads<SumDoubtful<8>>);
VX_KERNEL(MaskWindings<8>);

VX_KERNEL(AddCoverage);
VX_KERNEL(SumCoverage);
VX_KERNEL(GatherSamples);
VX_KERNEL(GatherOverlaps);
VX_KERNEL(MaskCoverage);
VX_KERNEL(FindPinholes);
VX_KERNEL(ClosePinholes);

}  // namespace voxelize
