// The kernels that fill what a surface encloses.
#include "enclosure/flood_fill.hpp"
#include "enclosure/seal_steps.hpp"
#include "runtime/cuda/launch.cuh"
#include "runtime/persistent_threads.hpp"

namespace voxelize {

VX_KERNEL(CountComponents);
VX_KERNEL(ListComponents);
VX_KERNEL(JoinSpaces);
VX_KERNEL(FillSpaces);
VX_KERNEL(CopyFilled);
VX_PUBLISHING_KERNEL(PersistentThreads<VoteOnSpaces>);
VX_KERNEL(ListVoters);
VX_KERNEL(OpenCavities);
VX_KERNEL(FindNeighbours);
VX_KERNEL(AddSealed);
VX_PUBLISHING_KERNEL(PersistentThreads<LookAtSealed>);

}  // namespace voxelize
