// The kernels that extract a mesh.
#include "contour/geometry_steps.hpp"
#include "contour/volume_steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(CountWordBits);
VX_KERNEL(KeepHalfFull);
VX_KERNEL(FindLayers);
VX_KERNEL(BoundLabels);
VX_KERNEL(SelectLabel);
VX_KERNEL(MarkCellBricks);
VX_KERNEL(FindBricksAround);
VX_KERNEL(CountLoops);
VX_PUBLISHING_KERNEL(ReadCounts);
VX_KERNEL(ListLoops);
VX_KERNEL(PlaceVertices);
VX_KERNEL(SharpenVertices);
VX_KERNEL(MakeQuads<AllCells>);
VX_KERNEL(MakeQuads<SomeCells>);
VX_KERNEL(CopyPositions<float>);
VX_KERNEL(CopyPositions<double>);
VX_KERNEL(CopyColors<MeshVertex>);
VX_KERNEL(CopyColors<FaceTag>);

}  // namespace voxelize
