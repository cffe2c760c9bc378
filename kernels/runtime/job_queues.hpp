// Batched launches. Each job writes its steps into a queue of its own, and the steps of one kind at
// the heads of all queues then run as one kernel.
#pragma once

#include <vector>

#include "runtime/queue.hpp"

namespace voxelize::cuda {

/// One job's part of a shared launch.
struct Seat {
    u64 count;
    u64 step;  ///< Where its bytes start in the script.
};

struct SharedLaunch {
    const std::byte* script;  ///< In device memory, as the seats are.
    const Seat* seats;
    u32 seat_count;
    u32 blocks_each;
};

struct StepKind {
    u64 bytes;
    bool sizes_itself;
    void (*launch)(const Queue&, const SharedLaunch&);
};

class JobQueue {
public:
    explicit JobQueue(std::vector<std::byte>& script) : script_(&script) {}

    void add(const StepKind& kind, u64 count, const void* step);

private:
    friend class JobQueues;

    struct Order {
        const StepKind* kind;
        Seat seat;
    };

    [[nodiscard]] std::size_t left() const { return orders_.size() - next_; }

    std::vector<std::byte>* script_;
    std::vector<Order> orders_;
    std::size_t next_ = 0;
};

class JobQueues {
public:
    explicit JobQueues(std::size_t count) : job_queues_(count, JobQueue(script_)) {}
    JobQueues(const JobQueues&) = delete;
    JobQueues& operator=(const JobQueues&) = delete;

    /// Like `queue`, but with the share of the GPU that one job can count on.
    [[nodiscard]] Queue queue_of(std::size_t job_queue, Queue queue);

    /// Launches all that waits on the back end's queue, and leaves its budget alone.
    void launch(Backend& backend);

private:
    struct Planned {
        const StepKind* kind;
        u64 seats;  ///< Where they start in the script.
        u32 seat_count;
        u64 most;  ///< The greatest of their counts.
    };

    std::vector<Planned> plan();

    std::vector<std::byte> script_;
    std::vector<JobQueue> job_queues_;
};

}  // namespace voxelize::cuda
