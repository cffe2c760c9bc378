// The kernels that every mode needs, and those of the surface modes.
#include "launch.cuh"
#include "publish.hpp"
#include "steps/prepare.hpp"
#include "steps/results.hpp"
#include "steps/surface.hpp"

namespace voxelize {

VX_KERNEL(Publish);
VX_KERNEL(MeasureMesh);
VX_KERNEL(SnapVertices);
VX_KERNEL(BoundContacts);
VX_KERNEL(SortTriangles);
VX_KERNEL(ListContacts);
VX_KERNEL(ListBricks);
VX_KERNEL(Rasterize<OverlapRule, SetBits>);
VX_KERNEL(Rasterize<ThinRule, SetBits>);
VX_KERNEL(CountVoxels);

}  // namespace voxelize
