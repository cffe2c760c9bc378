// The kernels that copy a result into the caller's arrays.
#include "dense/array_steps.hpp"
#include "dense/list_steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(Fill<u32>);
VX_KERNEL(CopyDense<u8>);
VX_KERNEL(CopyDense<u16>);
VX_KERNEL(CopyDense<u32>);
VX_KERNEL(CountRows);
VX_KERNEL(FindBoxes);
VX_KERNEL(ListVoxels<IndexRows>);
VX_KERNEL(ListVoxels<FieldRows<u8>>);
VX_KERNEL(ListVoxels<FieldRows<u16>>);
VX_KERNEL(ListVoxels<FieldRows<u32>>);

VX_PUBLISHING_KERNEL(MeasureValues);
VX_KERNEL(ClassifyColumns);
VX_KERNEL(FlagUsedBricks);
VX_KERNEL(CompactBricks);
VX_KERNEL(PackElements);

}  // namespace voxelize
