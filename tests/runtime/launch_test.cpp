#include "runtime/cuda/check.cuh"
#include "runtime/launch_probes.hpp"
#include "support/backends.hpp"

using namespace voxelize;
using namespace voxelize::test;

namespace {

void check_launches(u64 count) {
    const Launched plain = launch_plain(count);
    CHECK(u64{plain.grid.x} * plain.grid.y * plain.grid.z * 512 >= count);
    for (const Launched& found : {plain, launch_with_tally(count)}) {
        CHECK(found.visited == count);
        CHECK(found.repeats == 0);
        CHECK(found.wrong_blocks == 0);
        if (count > 7 * 512) CHECK(least(found.grid.x, least(found.grid.y, found.grid.z)) > 1);
    }
}

}  // namespace

GPU_TEST("kernels run as 8x8x8 blocks in a 3D grid, and visit every index once") {
    for (const u64 count : {0, 1, 511, 513, 3585, 69'664, 3'000'001}) check_launches(count);
}

GPU_TEST("more than 2^32 threads are launched, and each visits its own index") {
    check_launches((u64{1} << 32) + 777);
}

TEST_CASE("a failed CUDA call throws") {
    CHECK_THROWS_AS(cuda::check(cudaErrorLaunchFailure, "testing"), DeviceError);
}
