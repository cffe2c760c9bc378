#include "engine/launch_probes.hpp"
#include "launch.cuh"

namespace voxelize::test {
namespace {

__device__ Launched probe(u64 index) {
    return {1, index, blockDim.x == 8 && blockDim.y == 8 && blockDim.z == 8 ? 0U : 1U};
}

__device__ void add_to(Launched* total, const Launched& part) {
    atomic_add(&total->threads, part.threads);
    atomic_add(&total->index_sum, part.index_sum);
    if (part.wrong_blocks != 0) atomic_add(&total->wrong_blocks, part.wrong_blocks);
}

struct Plain {
    Launched* total;

    __device__ void operator()(u64 index) const {
        // A thread that looped would not show that the launch itself is so large.
        const bool is_own = index / 512 == blockIdx.x;
        if (is_own) add_to(total, probe(index));
    }
};

struct WithTally {
    struct Tally {
        Launched sums;
        __device__ void merge(const Tally& other) {
            sums = {sums.threads + other.sums.threads, sums.index_sum + other.sums.index_sum,
                    sums.wrong_blocks + other.sums.wrong_blocks};
        }
    };

    Launched* total;

    __device__ void operator()(u64 index, Tally& tally) const { tally.merge({probe(index)}); }
    __device__ void commit(const Tally& tally) const { add_to(total, tally.sums); }
};

template <class Step>
Launched run(u64 count) {
    Launched* total = nullptr;
    cuda::check(cudaMalloc(&total, sizeof(Launched)), "testing");
    cuda::check(cudaMemset(total, 0, sizeof(Launched)), "testing");
    cuda::launch({nullptr, 100}, count, Step{total});
    Launched found{};
    cuda::check(cudaMemcpy(&found, total, sizeof found, cudaMemcpyDeviceToHost), "testing");
    cuda::check(cudaFree(total), "testing");
    return found;
}

}  // namespace

Launched launch_plain(u64 count) { return run<Plain>(count); }
Launched launch_with_tally(u64 count) { return run<WithTally>(count); }

}  // namespace voxelize::test
