// Small jobs that wait for a GPU at the same time run in shared launches. One of their workers does
// that for all, and each then assembles its own grid while the GPU goes on.
#pragma once

#include <condition_variable>

#include "batch/voxelizers.hpp"
#include "grid/chunked_grid.hpp"

namespace voxelize::batch {

class Gathering {
public:
    explicit Gathering(Voxelizers& voxelizers) : voxelizers_(voxelizers) {}

    struct Outcome {
        Grid grid;
        std::string device;
        double seconds;  ///< Its share of the group's time, and its own assembling.
    };

    /// Nothing if the job is to be run by itself: it is large, or there is no GPU, or it failed.
    /// `progress` may stop a group that this worker runs.
    std::optional<Outcome> run(const Mesh& mesh, const Options& options, const Progress& progress);

private:
    struct Request;

    void run_waiting(std::unique_lock<std::mutex>& lock, const Progress& progress);

    Voxelizers& voxelizers_;
    std::mutex mutex_;  ///< Guards what follows, and whether a request is done.
    std::condition_variable finished_;
    std::vector<Request*> waiting_;
    bool is_running_ = false;
    u64 large_results_ = 0;  ///< Only the worker that is running uses it.
};

}  // namespace voxelize::batch
