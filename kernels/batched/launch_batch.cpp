#include "batched/launch_batch.hpp"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstring>

#include "base/ticker.hpp"
#include "batched/member.hpp"
#include "runtime/cuda/check.cuh"
#include "runtime/cuda/launch_shape.hpp"

namespace voxelize {
namespace {

namespace context = boost::context;

constexpr u64 staging_bytes = u64{8} << 20;
constexpr u64 slab_bytes = u64{32} << 20;
constexpr u64 stack_bytes = u64{512} << 10;

u64 aligned(u64 bytes) { return cuda::divided_up(bytes, 256) * 256; }

/// Lends a fiber a stack that outlives it.
struct KeptStack {
    context::stack_context stack;

    [[nodiscard]] context::stack_context allocate() const { return stack; }
    void deallocate(context::stack_context& /*stack*/) const noexcept {}
};

}  // namespace

struct LaunchBatchKit {
    LaunchBatchKit() { cuda::check(cudaMallocHost(&staging, staging_bytes), "pinning memory"); }
    LaunchBatchKit(const LaunchBatchKit&) = delete;
    LaunchBatchKit& operator=(const LaunchBatchKit&) = delete;
    ~LaunchBatchKit() {
        static_cast<void>(cudaFreeHost(staging));
        for (context::stack_context& stack : stacks) maker.deallocate(stack);
    }

    static LaunchBatchKit& of(Backend& leader) {
        if (!leader.launch_batch_kit) leader.launch_batch_kit = std::make_shared<LaunchBatchKit>();
        return *leader.launch_batch_kit;
    }

    void* staging = nullptr;
    context::protected_fixedsize_stack maker{stack_bytes};
    std::vector<context::stack_context> stacks;
};

LaunchBatch::LaunchBatch(Backend& leader, std::size_t members)
    : leader_(leader), kit_(LaunchBatchKit::of(leader)), job_queues_(members) {
    while (kit_.stacks.size() < members) kit_.stacks.push_back(kit_.maker.allocate());
}

LaunchBatch::~LaunchBatch() = default;

void LaunchBatch::run(const Job& job, std::span<const u64> allowances, const Meter& meter) {
    const std::size_t count = allowances.size();
    std::byte* const zeros = allocate(count * Backend::max_counter_bytes);
    leader_.clear(zeros, count * Backend::max_counter_bytes);
    is_overdue_ = reinterpret_cast<u32*>(allocate(sizeof(u32)));

    std::vector<context::fiber> fibers;
    fibers.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        const auto member = std::make_shared<Member>(*this, index, allowances[index],
                                                     zeros + index * Backend::max_counter_bytes);
        const auto ride = [&, member, index](context::fiber&& scheduler) {
            member->scheduler = std::move(scheduler);
            try {
                job(index, member);
            } catch (...) {
                // The memory that it asked to have filled may be gone.
                std::erase_if(downloads_, [&](const Download& own) { return own.by == &*member; });
            }
            return std::move(member->scheduler);
        };
        fibers.emplace_back(std::allocator_arg, KeptStack{kit_.stacks[index]}, ride);
    }
    for (Ticker ticker = Ticker::started();;) {
        for (context::fiber& fiber : fibers) fiber = std::move(fiber).resume();
        std::erase_if(fibers, std::logical_not{});
        if (fibers.empty()) break;
        try {
            flush();
            if (ticker.is_due()) meter.report(0);
        } catch (...) {
            // The jobs meet it as they go on.
            failure_ = std::current_exception();
        }
    }
    if (failure_) std::rethrow_exception(failure_);
}

void LaunchBatch::move(std::size_t member, void* to, const void* from, u64 bytes) {
    const MoveBytes step(to, from, bytes);
    cuda::launch(job_queues_.queue_of(member, leader_.queue()), bytes / step.width, step);
}

void LaunchBatch::flush() {
    if (failure_) std::rethrow_exception(failure_);
    try {
        leader_.clear(is_overdue_, sizeof(u32));
        job_queues_.launch(leader_);
        leader_.wait();
    } catch (...) {
        failure_ = std::current_exception();
        throw;
    }
    const auto deliver = [](const Download& own) { std::memcpy(own.to, own.staged, own.bytes); };
    if (staged_ < staging_bytes / 8) {
        std::ranges::for_each(downloads_, deliver);
    } else {
        tbb::parallel_for_each(downloads_, deliver);
    }
    downloads_.clear();
    staged_ = 0;
}

std::byte* LaunchBatch::allocate(u64 bytes) {
    bytes = aligned(bytes);
    if (slabs_.empty() || slab_used_ + bytes > slabs_.back().size()) {
        try {
            slabs_.emplace_back(leader_,
                                greatest(bytes, least(slab_bytes, leader_.budget.left() / 4)));
        } catch (const OutOfMemory&) {
            throw TooLarge{};
        }
        slab_used_ = 0;
    }
    return slabs_.back().data() + std::exchange(slab_used_, slab_used_ + bytes);
}

bool LaunchBatch::is_on_gpu(const void* memory) const {
    const auto holds = [&](const Buffer<std::byte>& slab) {
        return reinterpret_cast<u64>(memory) - reinterpret_cast<u64>(slab.data()) < slab.size();
    };
    return std::ranges::any_of(slabs_, holds) || leader_.can_reach(memory);
}

std::byte* LaunchBatch::stage(u64 bytes) {
    if (staged_ + bytes > staging_bytes) return nullptr;
    return static_cast<std::byte*>(kit_.staging) + std::exchange(staged_, aligned(staged_ + bytes));
}

}  // namespace voxelize
