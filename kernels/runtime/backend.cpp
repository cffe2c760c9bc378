#include "runtime/backend.hpp"

#include <tbb/info.h>
#include <tbb/task_arena.h>

namespace voxelize {

struct Backend::Threads {
    tbb::task_arena arena;
};

Backend::Backend(const DeviceOptions& options) {
    const int available = tbb::info::default_concurrency();
    threads_ = std::make_unique<Threads>(
        tbb::task_arena(options.threads > 0 ? least(options.threads, available) : available));
    if (options.max_memory != 0) budget.limit = options.max_memory;
}

Backend::~Backend() = default;

void Backend::release_threads() { threads_->arena.terminate(); }

void Backend::enter(const std::function<void()>& work) { threads_->arena.execute(work); }

}  // namespace voxelize
