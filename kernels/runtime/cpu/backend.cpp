// The CPU back end: host memory, and scans and sorts on oneTBB's threads.
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

#include "platform/host_memory.hpp"
#include "platform/large_pages.hpp"
#include "runtime/device.hpp"
#include "runtime/host_pool.hpp"

namespace voxelize {
namespace {

/// Calls `work(block, begin, end)` for blocks of a size that is worth a thread.
template <class Work>
void for_blocks(u64 count, u64 block_size, Work work) {
    tbb::parallel_for(u64{0}, (count + block_size - 1) / block_size, [&](u64 block) {
        work(block, block * block_size, least(count, (block + 1) * block_size));
    });
}

template <class Total, class Count>
void exclusive_sum(const u32* items, Total* sums, u32 length, Count count) {
    constexpr u64 block_size = 1 << 16;
    std::vector<Total> before(length / block_size + 1);
    for_blocks(length, block_size, [&](u64 block, u64 begin, u64 end) {
        before[block] =
            std::transform_reduce(items + begin, items + end, Total{0}, std::plus{}, count);
    });
    std::exclusive_scan(before.begin(), before.end(), before.begin(), Total{0});
    for_blocks(length, block_size, [&](u64 block, u64 begin, u64 end) {
        std::transform_exclusive_scan(items + begin, items + end, sums + begin, before[block],
                                      std::plus{}, count);
    });
}

class CpuBackend final : public Device {
public:
    CpuBackend(const DeviceOptions& options, std::shared_ptr<HostPool> pool)
        : Device(options), pool_(std::move(pool)) {}

    void* allocate(u64 bytes) override {
        if (void* const lent = pool_ ? pool_->take(bytes) : nullptr) return lent;
        // The system hands out more than it has, and kills the process when that is used.
        if (bytes > 64 * large_page && bytes > free_host_memory()) return nullptr;
        return allocate_aligned(bytes, 64);
    }

    void free(void* memory) noexcept override {
        if (!pool_ || !pool_->give_back(memory)) std::free(memory);
    }

    void clear(void* memory, u64 bytes) override {
        for_blocks(bytes, large_page, [&](u64, u64 begin, u64 end) {
            std::memset(static_cast<char*>(memory) + begin, 0, end - begin);
        });
    }

    void copy(void* to, const void* from, u64 bytes) override { std::memcpy(to, from, bytes); }

    void* totals() override { return std::memset(totals_, 0, sizeof totals_); }

    void scan(const u32* counts, u32* sums, u32 length) override {
        exclusive_sum(counts, sums, length, [](u32 count) { return count; });
    }

    void scan(const u32* counts, u64* sums, u32 length) override {
        exclusive_sum(counts, sums, length, [](u32 count) { return u64{count}; });
    }

    void scan_bits(const u32* words, u32* sums, u32 length, const cuda::Publication*) override {
        exclusive_sum(words, sums, length,
                      [](u32 word) { return word == 0 ? 0 : count_bits(word); });
    }

    bool sort(PairArrays pairs, PairArrays /*spare*/, u64 count) override {
        std::vector<u128> joined(count);
        for_blocks(count, 1 << 14, [&](u64, u64 begin, u64 end) {
            for (u64 i = begin; i < end; ++i)
                joined[i] = u128{pairs.keys[i]} << 64 | pairs.values[i];
        });
        tbb::parallel_sort(joined);
        for_blocks(count, 1 << 14, [&](u64, u64 begin, u64 end) {
            for (u64 i = begin; i < end; ++i) {
                pairs.keys[i] = static_cast<u64>(joined[i] >> 64);
                pairs.values[i] = static_cast<u32>(joined[i]);
            }
        });
        return false;
    }

private:
    std::shared_ptr<HostPool> pool_;
    alignas(64) std::byte totals_[max_counter_bytes]{};
};

}  // namespace

std::shared_ptr<Backend> make_cpu_backend(const DeviceOptions& options,
                                          std::shared_ptr<HostPool> pool) {
    return std::make_shared<CpuBackend>(options, std::move(pool));
}

}  // namespace voxelize
