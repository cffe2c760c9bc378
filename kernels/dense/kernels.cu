// The kernels that copy a result into the caller's arrays.
#include "dense/steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(Fill<float>);
VX_KERNEL(CopyDense<u8>);
VX_KERNEL(CopyDense<float>);
VX_KERNEL(CountCoordinates);
VX_KERNEL(CopyCoordinates);

}  // namespace voxelize
