// The back end that a job in a launch batch sees.
#pragma once

#include <boost/context/fiber.hpp>

#include "batched/launch_batch.hpp"
#include "batched/steps.hpp"

namespace voxelize {

class LaunchBatch::Member final : public Backend {
public:
    Member(LaunchBatch& batch, std::size_t index, u64 allowance, std::byte* zeros);

    [[nodiscard]] int gpu() const override { return gpu_; }
    void enter(const std::function<void()>& work) override { work(); }

    void* allocate(u64 bytes) override;
    void free(void* memory) noexcept override;
    void clear(void* memory, u64 bytes) override { move({memory, nullptr, bytes}, bytes); }
    void copy(void* to, const void* from, u64 bytes) override;
    void upload(void* to, const void* from, u64 bytes) override;
    void wait() override;
    void receive(const Readback& counters) override;
    [[nodiscard]] void* totals() override { return zeros_; }

    void scan(const u32* counts, u32* sums, u32 length) override;
    void scan(const u32* counts, u64* sums, u32 length) override;
    void scan_bits(const u32* words, u32* sums, u32 length, const cuda::Publication*) override;
    bool sort(PairArrays pairs, PairArrays spare, u64 count) override;

    [[nodiscard]] bool can_reach(const void* memory) const override {
        return batch_.is_on_gpu(memory);
    }

    boost::context::fiber scheduler;  ///< While the job runs.

private:
    struct Block {
        std::byte* memory;
        u64 bytes;
        bool is_taken;
    };

    void move(const MoveBytes& step, u64 bytes);

    /// Null for what is too large to gain by it.
    std::byte* stage(u64 bytes);

    /// The leader, once it may take this job's next work directly.
    Backend& alone();

    LaunchBatch& batch_;
    int gpu_;
    u64 allowance_;
    std::byte* zeros_;
    std::vector<Block> blocks_;
};

}  // namespace voxelize
