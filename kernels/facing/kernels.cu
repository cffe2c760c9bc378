// The kernels that decide which way faces count.
#include "facing/weight_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/turns.hpp"

namespace voxelize {

VX_KERNEL(SumByKey<FileTerms>);
VX_KERNEL(CountRays);
VX_SEARCH_KERNEL(SumByKey<SightTerms>);
VX_KERNEL(SumByKey<BodyTerms>);
VX_PUBLISHING_KERNEL(WeighFaces);
VX_SEARCH_KERNEL(ProbeInside);

}  // namespace voxelize
