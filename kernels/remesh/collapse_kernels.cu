// The kernels that collapse edges.
#include "remesh/collapse_steps.hpp"
#include "runtime/cuda/launch.cuh"

namespace voxelize {

VX_KERNEL(StartSamples);
VX_KERNEL(ForgetMoves);
VX_KERNEL(Propose);
VX_KERNEL(ClaimEdges);
VX_KERNEL(FindWinners);
VX_KERNEL(PlanCollapses);
VX_KERNEL(CheckRims);
VX_KERNEL(CheckSamples);
VX_KERNEL(MoveSamples);
VX_PUBLISHING_KERNEL(CarryOut);
VX_KERNEL(RenewProposals);
VX_KERNEL(FreezeMarked);

}  // namespace voxelize
