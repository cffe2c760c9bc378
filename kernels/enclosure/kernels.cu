// The kernels that fill what a surface encloses.
#include "enclosure/seal_steps.hpp"
#include "enclosure/steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/turns.hpp"

namespace voxelize {

VX_KERNEL(CountRooms);
VX_KERNEL(JoinSpaces);
VX_KERNEL(FillSpaces);
VX_KERNEL(CopyFilled);
VX_KERNEL(FindNeighbours);
VX_KERNEL(AddSealed);
VX_PUBLISHING_KERNEL(InTurns<LookAtSealed>);

}  // namespace voxelize
