#include "batch/crew.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <voxelize/error.hpp>

namespace voxelize::batch {
namespace {

/// Workers pause here, so that reports do not pile up behind a slow reader.
constexpr std::size_t most_deliveries = 256;

}  // namespace

Progress Crew::Worker::enter(Stage stage) {
    const std::scoped_lock lock(crew_.mutex_);
    if (crew_.stopping_) throw Cancelled();
    stage_ = stage;
    share_ = 0;
    return [this](double share) {
        share_ = share;
        return !crew_.stopping_;
    };
}

Crew::Crew(std::size_t files, int threads, Stage first_stage)
    : files_(files),
      threads_(threads > 0 ? threads : tbb::info::default_concurrency()),
      first_stage_(first_stage) {
    while (workers_.size() < std::min<std::size_t>(files, threads_)) {
        workers_.emplace_back(*this, first_stage);
    }
}

int Crew::threads_for(std::size_t file, double load) const {
    const double company = static_cast<double>(std::min(size(), files_ - file));
    return static_cast<int>(std::max(1.0, threads_ * std::clamp(load, 1 / company, 1.0)));
}

void Crew::run(const Task& task, const BatchWatcher& watcher) {
    std::vector<std::jthread> threads;
    threads.reserve(size());
    try {
        for (Worker& worker : workers_) threads.emplace_back([&] { work(task, worker); });
    } catch (const std::exception&) {
        // Under a cap on memory or processes, fewer threads do the same work.
        if (threads.empty()) throw LimitError("cannot start a thread; raise ulimit -d, -v or -u");
    }
    supervise(watcher, threads.size());
    threads.clear();
    if (failure_) std::rethrow_exception(failure_);
}

void Crew::work(const Task& task, Worker& worker) {
    try {
        for (std::size_t file = 0; !stopping_ && (file = next_file_++) < files_;) {
            Delivery delivery = task(file, worker);
            std::unique_lock lock(mutex_);
            worker.stage_ = first_stage_;
            worker.share_ = 0;
            collected_.wait(lock, [&] { return deliveries_.size() < most_deliveries; });
            deliveries_.push_back(std::move(delivery));
            ++files_done_;
            posted_.notify_one();
        }
    } catch (...) {
        stop(std::current_exception());
    }
    const std::scoped_lock lock(mutex_);
    worker.stage_ = first_stage_;
    ++workers_done_;
    posted_.notify_one();
}

void Crew::supervise(const BatchWatcher& watcher, std::size_t started) {
    Ticker ticker;
    // A callback that has thrown is not called again.
    bool watching = static_cast<bool>(watcher);
    bool delivering = true;
    for (bool finished = false; !finished;) {
        if (ticker.is_due() && watching) {
            watching = succeeds([&] {
                if (!watcher(progress())) stop(std::make_exception_ptr(Cancelled()));
            });
        }
        std::vector<Delivery> ready;
        {
            std::unique_lock lock(mutex_);
            posted_.wait_until(lock, ticker.next(),
                               [&] { return !deliveries_.empty() || workers_done_ == started; });
            finished = workers_done_ == started;
            ready.swap(deliveries_);
            collected_.notify_all();
        }
        for (const Delivery& delivery : ready) delivering = delivering && succeeds(delivery);
    }
}

bool Crew::succeeds(const std::function<void()>& callback) {
    try {
        callback();
        return true;
    } catch (...) {
        stop(std::current_exception());
        return false;
    }
}

void Crew::stop(std::exception_ptr cause) {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    if (!failure_) failure_ = std::move(cause);
}

BatchProgress Crew::progress() {
    const std::scoped_lock lock(mutex_);
    std::pair furthest{first_stage_, 0.0};
    for (const Worker& worker : workers_) {
        furthest = std::max(furthest, {worker.stage_, worker.share_.load()});
    }
    return {furthest.first, furthest.second, files_done_, files_};
}

}  // namespace voxelize::batch
