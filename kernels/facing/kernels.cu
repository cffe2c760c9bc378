// The kernels that decide which way faces count.
#include "facing/weight_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/turns.hpp"

namespace voxelize {

VX_KERNEL(SumByKey<FileTerms>);
VX_KERNEL(CountRays);
VX_PUBLISHING_KERNEL(InTurns<SumByKey<SightTerms>>);
VX_KERNEL(SumByKey<BodyTerms>);
VX_PUBLISHING_KERNEL(WeighFaces);
VX_PUBLISHING_KERNEL(InTurns<FindInnerPoints>);
VX_PUBLISHING_KERNEL(InTurns<ProbeInside>);

}  // namespace voxelize
