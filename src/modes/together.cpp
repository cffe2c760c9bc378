#include "modes/together.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "base/ticker.hpp"
#include "batched/launch_batch.hpp"
#include "grid/mode_table.hpp"
#include "grid/placement.hpp"

namespace voxelize {
namespace {

using Results = std::vector<std::shared_ptr<ChunkedGrid>>;

constexpr u64 largest_small = u64{128} << 20;
constexpr u64 largest_group = u64{2560} << 20;

/// How many times its guess a run may take.
constexpr u64 leeway = 6;

Results run_on_threads(Backend& backend, std::size_t count, const Meter& meter, const RunOne& run) {
    const std::thread::id caller = std::this_thread::get_id();
    Ticker ticker = Ticker::started();
    std::exception_ptr cause;
    std::atomic<bool> is_stopping = false;
    const Progress goes_on = [&](double) {
        try {
            if (std::this_thread::get_id() == caller && !cause && ticker.is_due()) meter.report(0);
        } catch (...) {
            cause = std::current_exception();
            is_stopping = true;
        }
        return !is_stopping;
    };
    const auto threads = static_cast<u64>(tbb::this_task_arena::max_concurrency());
    Results results(count);
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
        const std::shared_ptr<Backend> own =
            make_cpu_backend({.threads = 1, .max_memory = backend.budget.limit / threads + 1});
        try {
            auto result = std::make_shared<ChunkedGrid>(own, false);
            // Or a thread that waits within one run would start another.
            tbb::this_task_arena::isolate([&] { run(index, goes_on, *result); });
            results[index] = std::move(result);
        } catch (const std::exception&) {
            results[index] = nullptr;
        }
    });
    if (cause) std::rethrow_exception(cause);
    const auto peak = [](const auto& result) { return result ? result->backend().budget.peak : 0; };
    std::vector<u64> peaks(count);
    std::ranges::transform(results, peaks.begin(), peak);
    std::ranges::sort(peaks, std::greater{});
    peaks.resize(least<u64>(count, threads));
    backend.budget.peak = std::reduce(peaks.begin(), peaks.end());
    return results;
}

#ifdef VOXELIZE_HAS_CUDA
u64 padded(u64 bytes) { return (bytes + 15) / 16 * 16; }

/// Moves the results out of the launch batch's scratch, into one allocation.
void keep_on_device(const std::shared_ptr<Backend>& backend, LaunchBatch& batch, Results& results) {
    u64 bytes = 1;
    for (const auto& result : results) {
        if (!result) continue;
        for (const Chunk& chunk : result->chunks())
            Chunk::for_each_array([&](const auto& own) { bytes += padded(own.bytes()); }, chunk);
    }
    auto* next = static_cast<std::byte*>(backend->allocate(bytes));
    if (next == nullptr) throw LaunchBatch::TooLarge{};
    const std::shared_ptr<void> storage(next, [backend](void* memory) {
        try {
            backend->enter([&] { backend->free(memory); });
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a GPU that is gone holds nothing
        }
    });
    for (std::size_t index = 0; index < results.size(); ++index) {
        if (!results[index]) continue;
        results[index]->move_into(backend, storage, [&](const void* array, u64 size) {
            batch.move(index, next, array, size);
            return std::exchange(next, next + padded(size));
        });
    }
    batch.flush();
}

Results run_batched(const std::shared_ptr<Backend>& backend,
                    std::span<const std::optional<u64>> bytes, bool on_device, const Meter& meter,
                    const RunOne& run) {
    std::vector<u64> allowances;
    for (const std::optional<u64>& own : bytes) allowances.push_back(leeway * own.value_or(0));
    backend->budget.peak = backend->budget.used;
    try {
        LaunchBatch batch(*backend, bytes.size());
        Results results(bytes.size());
        batch.run(
            [&](std::size_t index, const std::shared_ptr<Backend>& member) {
                auto result = std::make_shared<ChunkedGrid>(member, on_device);
                run(index, {}, *result);
                results[index] = std::move(result);
            },
            allowances, meter);
        if (on_device) keep_on_device(backend, batch, results);
        return results;
    } catch (const LaunchBatch::TooLarge&) {
        return Results(bytes.size());
    } catch (const std::bad_alloc&) {
        return Results(bytes.size());
    }
}
#endif

}  // namespace

std::optional<u64> bytes_if_small(u64 triangles, const Options& options) {
    if (needs_filters(options)) return std::nullopt;
    // With a voxel size, it takes the mesh's bounds to know.
    double side = options.voxel_size ? 128 : default_resolution;
    if (options.resolution) side = std::ranges::max(options.resolution->voxels);
    if (options.placement) side = std::ranges::max(options.placement->dims);
    const bool is_distance = options.mode == Mode::sdf || options.mode == Mode::udf;
    const bool has_inside = row_of(options.mode).has_volume;
    const double layers = is_distance ? 1 + options.band / 6 : 1;
    const double bricks = std::min(side * side / 16 * layers, side * side * side / 512);
    const u64 per_brick =
        (has_inside ? 6000 : 600) + 400 * bytes_per_voxel(kind_of(options.mode), options.channels);
    const double bytes = 0x1p19 + bricks * static_cast<double>(per_brick) +
                         static_cast<double>(triangles * (has_inside ? 600 : 100));
    return bytes <= largest_small ? std::optional(static_cast<u64>(bytes)) : std::nullopt;
}

std::size_t group_size(const Backend& backend, std::span<const std::optional<u64>> bytes) {
    const u64 room = least(largest_group, backend.budget.limit / 2);
    std::size_t count = 0;
    for (u64 sum = 0; count < least(bytes.size(), LaunchBatch::most_members); ++count) {
        sum += bytes[count].value_or(room + 1);
        if (sum > room) break;
    }
    return greatest<std::size_t>(count, 1);
}

Results run_together(const std::shared_ptr<Backend>& backend,
                     std::span<const std::optional<u64>> bytes, [[maybe_unused]] bool on_device,
                     const Meter& meter, const RunOne& run) {
    if (bytes.size() == 1) return Results(1);
#ifdef VOXELIZE_HAS_CUDA
    if (backend->is_gpu()) return run_batched(backend, bytes, on_device, meter, run);
#endif
    return run_on_threads(*backend, bytes.size(), meter, run);
}

}  // namespace voxelize
