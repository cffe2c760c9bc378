// Lends workers the caller's voxelizer, one at a time. On the CPU a small job can have an extra
// one with a single thread instead, since parts of a run do not spread over cores but files do.
#pragma once

#include <atomic>
#include <exception>
#include <list>
#include <mutex>
#include <optional>
#include <voxelize/voxelizer.hpp>

namespace voxelize::batch {

class Voxelizers {
public:
    /// Resetting it gives the voxelizer back.
    using Loan = std::unique_ptr<Voxelizer, std::function<void(Voxelizer*)>>;

    /// `extra_memory` is what each extra voxelizer may use.
    Voxelizers(const std::function<Voxelizer&()>& start, std::uint64_t extra_memory)
        : start_(start), extra_memory_(extra_memory) {}

    /// `bytes` is what the job needs, if an extra voxelizer may take it.
    Loan borrow(std::optional<std::uint64_t> bytes);

    /// It waits for the start.
    [[nodiscard]] bool is_on_gpu();

    /// Saves reading a file that no voxelizer will take. It does not wait for the start.
    void throw_if_start_failed() const;

private:
    void start_once();
    void note_device();
    Loan borrow_extra();

    const std::function<Voxelizer&()>& start_;
    const std::uint64_t extra_memory_;
    std::exception_ptr start_failure_;  ///< Set once, before `start_failed_`.
    std::atomic<bool> start_failed_ = false;
    std::atomic<bool> on_cpu_ = false;
    std::mutex turn_;

    std::mutex mutex_;  ///< Guards the start, and the lists.
    Voxelizer* callers_ = nullptr;
    std::list<Voxelizer> idle_;
    std::list<Voxelizer> lent_;
};

}  // namespace voxelize::batch
