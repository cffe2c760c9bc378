// Threads that each take the next file, while the calling thread alone runs the callbacks.
// They block on disks and on one another, which oneTBB's tasks must not do.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <voxelize/batch.hpp>

#include "base/ticker.hpp"

namespace voxelize::batch {

class Crew {
public:
    /// One thread's link to the crew.
    class Worker {
    public:
        Worker(Crew& crew, Stage stage) : crew_(crew), stage_(stage) {}

        /// Throws `Cancelled` if the crew is stopping. The result is for the stage's options.
        Progress enter(Stage stage);

    private:
        friend Crew;
        Crew& crew_;
        Stage stage_;
        std::atomic<double> share_ = 0;
    };

    /// What a task leaves for the calling thread to do.
    using Delivery = std::function<void()>;
    using Task = std::function<Delivery(std::size_t file, Worker&)>;

    /// `threads` is as in `BatchOptions`. Every file starts in `first_stage`.
    Crew(std::size_t files, int threads, Stage first_stage);

    [[nodiscard]] std::size_t size() const { return workers_.size(); }

    /// How many threads of its own `file` should use, if it takes `load` (0 to 1) of the memory.
    [[nodiscard]] int threads_for(std::size_t file, double load) const;

    /// Runs the task for each file, once. It throws the first exception of any callback, or
    /// `Cancelled`, after all the threads have ended.
    void run(const Task& task, const BatchWatcher& watcher);

private:
    void work(const Task& task, Worker& worker);
    void supervise(const BatchWatcher& watcher, std::size_t started);
    bool succeeds(const std::function<void()>& callback);
    void stop(std::exception_ptr cause);
    [[nodiscard]] BatchProgress progress();

    const std::size_t files_;
    const int threads_;
    const Stage first_stage_;
    std::deque<Worker> workers_;
    std::atomic<std::size_t> next_file_ = 0;
    std::atomic<bool> stopping_ = false;

    std::mutex mutex_;  ///< Guards what follows, and each worker's stage.
    std::condition_variable posted_;
    std::condition_variable collected_;
    std::vector<Delivery> deliveries_;
    std::size_t files_done_ = 0;
    std::size_t workers_done_ = 0;
    std::exception_ptr failure_;
};

}  // namespace voxelize::batch
