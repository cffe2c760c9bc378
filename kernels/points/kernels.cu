// The kernels that answer point queries and draw samples.
#include "points/interpolation.hpp"
#include "points/sample_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

VX_KERNEL(KeyPoints);
VX_PUBLISHING_KERNEL(PersistentThreads<TestPoints>);
VX_PUBLISHING_KERNEL(PersistentThreads<FindNearest>);
VX_KERNEL(FinishNearest);
VX_PUBLISHING_KERNEL(RefineBoundary);

VX_KERNEL(WeighByArea);
VX_KERNEL(KeyEdgeUses);
VX_KERNEL(WeighSharpEdges);
VX_PUBLISHING_KERNEL(PersistentThreads<SampleBoundary>);
VX_KERNEL(JitterPoints);
VX_KERNEL(FillBox);

VX_KERNEL(Interpolate);

}  // namespace voxelize
