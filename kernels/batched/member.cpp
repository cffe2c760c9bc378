#include "batched/member.hpp"

#include <cstring>

#include "runtime/cuda/launch_shape.hpp"
#include "runtime/cuda/scan.hpp"

namespace voxelize {
namespace {

// Past these, the leader's own calls are quicker, though they are not shared.
constexpr u64 longest_scan = u64{1} << 17;
constexpr u64 largest_staged = u64{2} << 20;

}  // namespace

LaunchBatch::Member::Member(LaunchBatch& batch, std::size_t index, u64 allowance, std::byte* zeros)
    // With room to spare in its budget, a large job gives up before it would cut small tiles.
    : Backend({.threads = 1, .max_memory = 2 * allowance}),
      batch_(batch),
      gpu_(batch.leader_.gpu()),
      allowance_(allowance),
      zeros_(zeros) {
    queue_ = batch.job_queues_.queue_of(index, batch.leader_.queue());
    queue_.is_overdue = batch.is_overdue_;
    blocks_.reserve(16);
}

void* LaunchBatch::Member::allocate(u64 bytes) {
    Block* best = nullptr;
    for (Block& block : blocks_) {
        if (block.is_taken || block.bytes < bytes || block.bytes / 4 > bytes) continue;
        if (best == nullptr || block.bytes < best->bytes) best = &block;
    }
    if (best == nullptr) {
        if (bytes > allowance_) throw TooLarge{};
        allowance_ -= bytes;
        best = &blocks_.emplace_back(Block{batch_.allocate(bytes), bytes, false});
    }
    best->is_taken = true;
    return best->memory;
}

void LaunchBatch::Member::free(void* memory) noexcept {
    for (Block& block : blocks_) block.is_taken &= block.memory != memory;
}

void LaunchBatch::Member::move(const MoveBytes& step, u64 bytes) {
    cuda::launch(queue_, bytes / step.width, step);
}

std::byte* LaunchBatch::Member::stage(u64 bytes) {
    if (bytes > largest_staged) return nullptr;
    std::byte* staged = batch_.stage(bytes);
    if (staged != nullptr) return staged;
    batch_.flush();
    return batch_.stage(bytes);
}

Backend& LaunchBatch::Member::alone() {
    wait();
    return batch_.leader_;
}

void LaunchBatch::Member::copy(void* to, const void* from, u64 bytes) {
    if (!can_reach(from)) return upload(to, from, bytes);
    if (can_reach(to)) return move({to, from, bytes}, bytes);
    std::byte* const staged = stage(bytes);
    if (staged == nullptr) return alone().copy(to, from, bytes);
    move({staged, from, bytes}, bytes);
    batch_.downloads_.push_back({to, staged, bytes, this});
}

void LaunchBatch::Member::upload(void* to, const void* from, u64 bytes) {
    std::byte* const staged = stage(bytes);
    if (staged == nullptr) return alone().upload(to, from, bytes);
    std::memcpy(staged, from, bytes);
    move({to, staged, bytes}, bytes);
}

void LaunchBatch::Member::wait() {
    // A thread has one list of exceptions in hand, so fibers must not take turns in a handler.
    if (std::current_exception()) return batch_.flush();
    scheduler = std::move(scheduler).resume();
    if (batch_.failure_) std::rethrow_exception(batch_.failure_);
}

void LaunchBatch::Member::receive(const Readback& counters) {
    std::byte* const staged = stage(counters.bytes);
    move({staged, counters.from, counters.bytes, counters.from == zeros_}, counters.bytes);
    batch_.downloads_.push_back({counters.to, staged, counters.bytes, this});
    wait();
}

void LaunchBatch::Member::scan(const u32* counts, u32* sums, u32 length) {
    if (length > longest_scan) return alone().scan(counts, sums, length);
    cuda::launch(queue_, cuda::block_threads, ScanInBlock{counts, length, false, sums, nullptr});
}

void LaunchBatch::Member::scan(const u32* counts, u64* sums, u32 length) {
    if (length > longest_scan) return alone().scan(counts, sums, length);
    cuda::launch(queue_, cuda::block_threads, ScanInBlock{counts, length, false, nullptr, sums});
}

void LaunchBatch::Member::scan_bits(const u32* words, u32* sums, u32 length,
                                    const cuda::Publication*) {
    if (length > longest_scan) return alone().scan_bits(words, sums, length, nullptr);
    cuda::launch(queue_, cuda::block_threads, ScanInBlock{words, length, true, sums, nullptr});
}

bool LaunchBatch::Member::sort(PairArrays pairs, PairArrays spare, u64 count) {
    return count > cuda::few_pairs ? alone().sort(pairs, spare, count)
                                   : cuda::sort_few(queue_, pairs, spare, static_cast<u32>(count));
}

}  // namespace voxelize
