// The kernels that decide which way faces count.
#include "facing/weight_steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(SumByKey<FileTerms>);
VX_KERNEL(CountRays);
VX_KERNEL(SumByKey<SightTerms>);
VX_KERNEL(SumByKey<BodyTerms>);
VX_PUBLISHING_KERNEL(WeighFaces);
VX_PUBLISHING_KERNEL(ProbeInside);

}  // namespace voxelize
