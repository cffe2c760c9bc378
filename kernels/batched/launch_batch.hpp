// Small jobs that share a GPU's launches, though each is written as if it were alone.
//
// Each runs on a fiber of the calling thread, with a back end of its own that only notes its steps.
// When all are waiting for a result, their steps are launched kind by kind, and they go on.
#pragma once

#include <exception>
#include <span>

#include "runtime/buffer.hpp"
#include "runtime/job_queues.hpp"

namespace voxelize {

class LaunchBatch {
public:
    static constexpr std::size_t most_members = 256;

    /// Thrown in a job that needs more memory than it was allowed.
    struct TooLarge {};

    using Job = std::function<void(std::size_t member, const std::shared_ptr<Backend>& backend)>;

    /// It is made and used within `leader.enter`. What members allocate lasts as long as it does.
    LaunchBatch(Backend& leader, std::size_t members);
    LaunchBatch(const LaunchBatch&) = delete;
    LaunchBatch& operator=(const LaunchBatch&) = delete;
    ~LaunchBatch();

    /// Runs `job` for each member, with that many bytes. What a job throws ends it alone. If they
    /// take long, it reports 0 to `meter`, which may stop them all.
    void run(const Job& job, std::span<const u64> allowances, const Meter& meter);

    /// Queues a copy within the GPU, after that member's work.
    void move(std::size_t member, void* to, const void* from, u64 bytes);

    /// Launches all that is queued, and waits for it.
    void flush();

private:
    class Member;

    struct Download {
        void* to;
        const std::byte* staged;
        u64 bytes;
        const Member* by;
    };

    /// Throws `TooLarge`.
    std::byte* allocate(u64 bytes);
    [[nodiscard]] bool is_on_gpu(const void* memory) const;

    /// Pinned memory that lasts until the next flush, or null.
    std::byte* stage(u64 bytes);

    Backend& leader_;
    LaunchBatchKit& kit_;
    cuda::JobQueues job_queues_;
    std::vector<Buffer<std::byte>> slabs_;
    u64 slab_used_ = 0, staged_ = 0;
    u32* is_overdue_ = nullptr;
    std::vector<Download> downloads_;
    std::exception_ptr failure_;  ///< Of a flush, which ends every job.
};

}  // namespace voxelize
