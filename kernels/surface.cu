// The kernels that every mode needs, and those of the surface modes.
#include "launch.cuh"
#include "steps/map_lines.hpp"
#include "steps/one_pass.hpp"
#include "steps/prepare.hpp"
#include "steps/results.hpp"
#include "steps/surface.hpp"

namespace voxelize {

/// It waits on memory, which more threads hide.
template <>
inline constexpr int cuda::blocks_at_once<SnapVertices> = cuda::more_blocks_at_once;

template <>
inline constexpr bool cuda::is_short_of_registers<SortTriangles<RasterizeSmall>> = true;

VX_PUBLISHING_KERNEL(cuda::Idle);
VX_PUBLISHING_KERNEL(MeasureMesh);
VX_KERNEL(SnapVertices);
VX_PUBLISHING_KERNEL(BoundContacts);
VX_KERNEL(SortTriangles<MarkSmall>);
VX_KERNEL(ListContacts);
VX_KERNEL(ListBricks);
VX_KERNEL(WipeLines);
VX_KERNEL(CountLines);
VX_KERNEL(ListLines);
VX_KERNEL(Rasterize<OverlapRule, SetBits>);
VX_KERNEL(Rasterize<ThinRule, SetBits>);
VX_PUBLISHING_KERNEL(CountVoxels);
VX_KERNEL(SortTriangles<RasterizeSmall>);
VX_KERNEL(RasterizeListed);
VX_PUBLISHING_KERNEL(GatherBricks);

bool cuda::can_start_early() {
    cudaFuncAttributes built{};
    check(cudaFuncGetAttributes(&built, kernel<SnapVertices>), "loading the kernels");
    return built.ptxVersion >= 90;
}

}  // namespace voxelize
