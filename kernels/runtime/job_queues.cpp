#include "runtime/job_queues.hpp"

#include <algorithm>
#include <voxelize/error.hpp>

#include "runtime/backend.hpp"
#include "runtime/cuda/launch_shape.hpp"

namespace voxelize::cuda {
namespace {

u64 append(std::vector<std::byte>& script, const void* item, u64 bytes) {
    const u64 start = divided_up(script.size(), 16) * 16;
    script.resize(start);
    const auto* const first = static_cast<const std::byte*>(item);
    script.insert(script.end(), first, first + bytes);
    return start;
}

u32 blocks_for_each(const Queue& queue, u64 seats) {
    return static_cast<u32>(divided_up(u64{shared_launch_rounds} * queue.resident_blocks, seats));
}

}  // namespace

void JobQueue::add(const StepKind& kind, u64 count, const void* step) {
    if (count == 0 && !kind.sizes_itself) return;
    orders_.push_back({&kind, {count, append(*script_, step, kind.bytes)}});
}

Queue JobQueues::queue_of(std::size_t job_queue, Queue queue) {
    queue.resident_blocks = static_cast<u32>(divided_up(queue.resident_blocks, job_queues_.size()));
    queue.job_queue = &job_queues_[job_queue];
    return queue;
}

std::vector<JobQueues::Planned> JobQueues::plan() {
    std::vector<Planned> planned;
    // The longest queue leads, so that those that skip some of its steps wait for it to catch up.
    for (;;) {
        const auto longest = std::ranges::max_element(job_queues_, {}, &JobQueue::left);
        if (longest == job_queues_.end() || longest->left() == 0) break;
        Planned next{longest->orders_[longest->next_].kind, 0, 0, 0};
        for (JobQueue& job_queue : job_queues_) {
            if (job_queue.left() == 0 || job_queue.orders_[job_queue.next_].kind != next.kind)
                continue;
            const Seat seat = job_queue.orders_[job_queue.next_++].seat;
            const u64 place = append(script_, &seat, sizeof seat);
            if (next.seat_count++ == 0) next.seats = place;
            next.most = greatest(next.most, seat.count);
        }
        planned.push_back(next);
    }
    for (JobQueue& job_queue : job_queues_) {
        job_queue.orders_.clear();
        job_queue.next_ = 0;
    }
    return planned;
}

void JobQueues::launch(Backend& backend) {
    const std::vector<Planned> planned = plan();
    if (planned.empty()) return;
    const auto release = [&](std::byte* memory) { backend.free(memory); };
    const std::unique_ptr<std::byte, decltype(release)> script(
        static_cast<std::byte*>(backend.allocate(script_.size())), release);
    if (!script) throw LimitError("the GPU's memory ran out; try a shorter list of meshes");
    backend.copy(script.get(), script_.data(), script_.size());
    script_.clear();
    const Queue& queue = backend.queue();
    for (const auto& [kind, seats, seat_count, most] : planned) {
        const u64 needed =
            kind->sizes_itself ? queue.resident_blocks : divided_up(most, block_threads);
        kind->launch(queue,
                     {script.get(), reinterpret_cast<const Seat*>(script.get() + seats), seat_count,
                      static_cast<u32>(least<u64>(needed, blocks_for_each(queue, seat_count)))});
    }
}

}  // namespace voxelize::cuda
