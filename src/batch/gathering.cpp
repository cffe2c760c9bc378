#include "batch/gathering.hpp"

#include <chrono>

#include "grid/chunked_grid.hpp"
#include "modes/device_choice.hpp"
#include "modes/run_mesh.hpp"
#include "modes/together.hpp"

namespace voxelize::batch {
namespace {

using Clock = std::chrono::steady_clock;

/// A download to ordinary memory keeps all the others waiting, but pinning some takes time too.
constexpr u64 large_result = u64{1} << 20;
constexpr u64 enough_to_pin = 8;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

struct Gathering::Request {
    const Mesh& mesh;
    const Options& options;
    u64 bytes;
    std::shared_ptr<ChunkedGrid> result{};
    std::string device{};
    double seconds = 0;
    bool is_done = false;
};

std::optional<Gathering::Outcome> Gathering::run(const Mesh& mesh, const Options& options,
                                                 const Progress& progress) {
    const std::optional<u64> bytes = bytes_if_small(mesh.triangle_count(), options);
    if (!bytes || !voxelizers_.is_on_gpu()) return std::nullopt;
    Request request{mesh, options, *bytes};
    {
        std::unique_lock lock(mutex_);
        waiting_.push_back(&request);
        while (!request.is_done) is_running_ ? finished_.wait(lock) : run_waiting(lock, progress);
    }
    if (!request.result) return std::nullopt;
    const Clock::time_point start = Clock::now();
    const Grid grid = request.result->take_grid();
    return Outcome{grid, request.device, request.seconds + seconds_since(start)};
}

void Gathering::run_waiting(std::unique_lock<std::mutex>& lock, const Progress& progress) {
    is_running_ = true;
    lock.unlock();
    const Voxelizers::Loan voxelizer = voxelizers_.borrow(std::nullopt);
    const std::shared_ptr<Backend> backend = working_backend(*voxelizer);

    lock.lock();
    std::vector<std::optional<u64>> bytes;
    bytes.reserve(waiting_.size());
    for (const Request* request : waiting_) bytes.emplace_back(request->bytes);
    bytes.resize(group_size(*backend, bytes));
    const std::vector group(waiting_.begin(), waiting_.begin() + std::ssize(bytes));
    waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(bytes));
    lock.unlock();

    const Clock::time_point start = Clock::now();
    std::shared_ptr<HostPool> pool;
    const RunOne run_one = [&](std::size_t index, const Progress& own, ChunkedGrid& result) {
        Options options = group[index]->options;
        options.progress = own;
        result.download_to(pool);
        run_mesh(group[index]->mesh, options, result);
    };
    std::vector<std::shared_ptr<ChunkedGrid>> results(group.size());
    try {
        backend->enter([&] {
            if (large_results_ >= enough_to_pin) pool = {backend, backend->pinned_pool()};
            if (group.size() > 1) {
                results = run_together(backend, bytes, false, Meter(progress), run_one);
                return;
            }
            const auto result = std::make_shared<ChunkedGrid>(backend, false);
            run_one(0, progress, *result);
            results[0] = result;
        });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): each is tried again alone
    }
    const double seconds = seconds_since(start) / static_cast<double>(group.size());

    lock.lock();
    for (std::size_t index = 0; index < group.size(); ++index) {
        if (results[index]) tell_of_device(*voxelizer, results[index]->header.warnings);
        if (results[index] && results[index]->host_bytes() >= large_result) ++large_results_;
        group[index]->result = std::move(results[index]);
        group[index]->device = voxelizer->device();
        group[index]->seconds = seconds;
        group[index]->is_done = true;
    }
    is_running_ = false;
    finished_.notify_all();
}

}  // namespace voxelize::batch
