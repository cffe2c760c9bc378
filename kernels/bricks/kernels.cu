// The kernels that find a tile's bricks, and count and pack their voxels.
#include "bricks/contacts.hpp"
#include "bricks/map_lines.hpp"
#include "bricks/packing_steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_PUBLISHING_KERNEL(BoundContacts);
VX_KERNEL(ClassifyTriangles<MarkSmall>);
VX_KERNEL(ListContacts);
VX_KERNEL(ListBricks);
VX_KERNEL(WipeLines);
VX_KERNEL(CountLines);
VX_KERNEL(ListLines);
VX_PUBLISHING_KERNEL(CountVoxels);
VX_KERNEL(CountBrickVoxels);
VX_KERNEL(PackValues);
VX_KERNEL(UniteMasks);

}  // namespace voxelize
