// The kernels that find how a mesh's faces join.
#include "runtime/compaction.hpp"
#include "runtime/cuda/launch.cuh"
#include "topology/boundary_edge_steps.hpp"
#include "topology/clean_steps.hpp"
#include "topology/hole_filling.hpp"
#include "topology/patch_steps.hpp"

namespace voxelize {

VX_PUBLISHING_KERNEL(SumEdges);
VX_PUBLISHING_KERNEL(CountOffPlane);

VX_KERNEL(SumFileEdges);
VX_KERNEL(BucketEdges);
VX_KERNEL(ListOpenEdges);
VX_KERNEL(KeyEdges);
VX_LIST_KERNELS(UncancelledUses);
VX_PUBLISHING_KERNEL(MeasureBoundaryEdges);
VX_KERNEL(SweepEdges);
VX_KERNEL(FlattenTriangles);
VX_KERNEL(KeyEdgeEnds);
VX_KERNEL(LinkBoundaryEdges);
VX_PUBLISHING_KERNEL(FillHoles);

VX_KERNEL(CheckEdges);
VX_KERNEL(FlattenParts);
VX_KERNEL(JoinCorners);
VX_KERNEL(SumByKey<PartTerms>);
VX_PUBLISHING_KERNEL(CountRoots);
VX_PUBLISHING_KERNEL(CheckParts);

VX_KERNEL(ListUses);
VX_KERNEL(JoinRegions);
VX_KERNEL(SumByKey<RegionTerms>);
VX_KERNEL(KeyRegions);
VX_KERNEL(FindCopies);
VX_KERNEL(JoinPatches);
VX_PUBLISHING_KERNEL(DescribeFaces);
VX_KERNEL(SumByKey<PatchTerms>);

}  // namespace voxelize
