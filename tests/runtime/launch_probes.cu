#include "runtime/cuda/launch.cuh"
#include "runtime/launch_probes.hpp"

namespace voxelize::test {
namespace {

/// Sets one bit for each index, so that a repeat cannot make up for a miss.
struct Probe {
    u64 count;
    u64* bits;
    Launched* total;

    __device__ void visit(u64 index) const {
        const u64 bit = u64{1} << index % 64;
        if (index >= count || (atomic_or(&bits[index / 64], bit) & bit) != 0)
            atomic_add(&total->repeats, u64{1});
        if (blockDim.x != 8 || blockDim.y != 8 || blockDim.z != 8)
            atomic_add(&total->wrong_blocks, u64{1});
        if (index == 0) total->grid = {gridDim.x, gridDim.y, gridDim.z};
    }
};

struct Plain : Probe {
    __device__ void operator()(u64 index) const { visit(index); }
};

struct WithTally : Probe {
    using Tally = Sum;

    __device__ void operator()(u64 index, Tally&) const { visit(index); }
    __device__ void commit(const Tally&) const {}
};

struct CountVisited : Probe {
    using Tally = Sum;

    __device__ void operator()(u64 word, Tally& tally) const {
        tally.total += count_bits(bits[word]);
    }
    __device__ void commit(const Tally& tally) const { atomic_add(&total->visited, tally.total); }
};

template <class T>
T* zeroed(u64 count) {
    T* memory = nullptr;
    cuda::check(cudaMalloc(&memory, count * sizeof(T)), "testing");
    cuda::check(cudaMemset(memory, 0, count * sizeof(T)), "testing");
    return memory;
}

template <class Step>
Launched run(u64 count) {
    const u64 words = count / 64 + 1;
    const Probe probe{count, zeroed<u64>(words), zeroed<Launched>(1)};
    const cuda::Queue queue{nullptr, 100};
    cuda::launch(queue, count, Step{probe});
    cuda::launch(queue, words, CountVisited{probe});
    Launched found{};
    cuda::check(cudaMemcpy(&found, probe.total, sizeof found, cudaMemcpyDeviceToHost), "testing");
    cuda::check(cudaFree(probe.total), "testing");
    cuda::check(cudaFree(probe.bits), "testing");
    return found;
}

}  // namespace

Launched launch_plain(u64 count) { return run<Plain>(count); }
Launched launch_with_tally(u64 count) { return run<WithTally>(count); }

}  // namespace voxelize::test
