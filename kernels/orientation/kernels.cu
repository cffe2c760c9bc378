// The kernels that decide which way faces count.
#include "orientation/weight_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

VX_KERNEL(SumByKey<FileTerms>);
VX_KERNEL(CountRays);
VX_PUBLISHING_KERNEL(PersistentThreads<SumByKey<VisibilityTerms>>);
VX_KERNEL(SumByKey<CensusTerms>);
VX_KERNEL(CountLooks);
VX_PUBLISHING_KERNEL(PersistentThreads<SumByKey<NeighbourhoodTerms>>);
VX_KERNEL(SumByKey<BodyTerms>);
VX_PUBLISHING_KERNEL(WeighFaces);

}  // namespace voxelize
