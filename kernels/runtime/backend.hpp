// What the pipeline needs of a processor: memory, scans, sorts, and a queue to run steps on.
#pragma once

#include <functional>
#include <memory>
#include <vector>
#include <voxelize/device.hpp>

#include "base/meter.hpp"
#include "runtime/queue.hpp"

namespace voxelize {

/// An allocation did not fit. The tile that asked is split, or else this becomes a `LimitError`.
struct OutOfMemory {
    u64 needed;  ///< With all that was held at the time.
};

/// The working memory that a run holds.
struct MemoryBudget {
    u64 limit = ~u64{0};
    u64 used = 0;
    u64 peak = 0;
    bool is_waived = false;  ///< See `OutsideBudget`.

    [[nodiscard]] u64 left() const { return limit - used; }
};

/// A few counters that the host wants once some work is done.
struct Readback {
    void* to = nullptr;
    void* from = nullptr;
    u64 bytes = 0;
};

template <class T>
Readback read_back(T& to, T* from) {
    return {&to, from, sizeof to};
}

struct Upload {
    void* to;
    const void* from;
    u64 bytes;
};

struct LaunchBatchKit;
class HostPool;

class Backend {
public:
    static constexpr u64 max_counter_bytes = 256;

    explicit Backend(const DeviceOptions& options);
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend();

    /// The N of "cuda:N", or -1 for the CPU.
    [[nodiscard]] virtual int gpu() const { return -1; }
    [[nodiscard]] bool is_gpu() const { return queue_.resident_blocks != 0; }
    [[nodiscard]] const cuda::Queue& queue() const { return queue_; }

    /// Lets go of its threads until the next `enter`.
    void release_threads();

    /// Runs `work` on the calling thread, with this back end's threads and GPU. All of the
    /// functions below are called within it, and take effect in the order of their calls.
    virtual void enter(const std::function<void()>& work);

    /// Null if there is no room.
    virtual void* allocate(u64 bytes) = 0;
    virtual void free(void* memory) noexcept = 0;
    virtual void clear(void* memory, u64 bytes) = 0;

    /// Memory that is zero already, to be freed as any other. Null if none is at hand.
    virtual void* allocate_zeros(u64 /*bytes*/) { return nullptr; }

    /// Either side may be host memory. It may be reused at once as a source, but must be waited
    /// for as a target.
    virtual void copy(void* to, const void* from, u64 bytes) = 0;
    virtual void wait() {}

    /// A copy from the host, tuned for large arrays.
    virtual void upload(void* to, const void* from, u64 bytes) { copy(to, from, bytes); }

    /// The same beside the work that is queued next. Their memory must be left alone until
    /// `join_uploads`.
    virtual void upload_aside(const std::vector<Upload>& uploads) {
        for (const auto& [to, from, bytes] : uploads) upload(to, from, bytes);
    }
    virtual void join_uploads() {}

    /// Counters of at most `max_counter_bytes` come with the kernel that is given this, which saves
    /// a launch. `receive` then waits for them.
    [[nodiscard]] virtual cuda::Publication expect(const Readback& /*counters*/) { return {}; }
    virtual void receive(const Readback& counters) {
        copy(counters.to, counters.from, counters.bytes);
    }

    /// Both, with no kernel to bring them.
    virtual void read(const Readback& counters) { receive(counters); }

    /// `max_counter_bytes` of zeros, for one step to add to. They must then be read, or be zero
    /// again.
    [[nodiscard]] virtual void* totals() = 0;

    /// Exclusive prefix sums of counts, or of the set bits of words, into another array.
    virtual void scan(const u32* counts, u32* sums, u32 length) = 0;
    virtual void scan(const u32* counts, u64* sums, u32 length) = 0;
    virtual void scan_bits(const u32* words, u32* sums, u32 length,
                           const cuda::Publication* at_end) = 0;

    /// Sorts pairs by key. Those with equal keys keep their order, if their values rise. It returns
    /// whether they ended up in `spare`.
    virtual bool sort(PairArrays pairs, PairArrays spare, u64 count) = 0;

    /// Makes later work on `then` wait for what is queued on `first`.
    virtual void order(Stream /*first*/, Stream /*then*/) {}

    /// Whether this GPU's kernels may use the memory.
    [[nodiscard]] virtual bool can_reach(const void* /*memory*/) const { return false; }

    /// Host memory that copies reach at the bus's full speed. A GPU's first call takes some 20 ms.
    [[nodiscard]] virtual HostPool* pinned_pool() { return nullptr; }

    MemoryBudget budget;

    /// Set during a run: a long step on the CPU tells it how much of itself is done.
    Meter meter;

    /// What a launch batch on this back end keeps for the next.
    std::shared_ptr<LaunchBatchKit> launch_batch_kit;

protected:
    cuda::Queue queue_;

private:
    struct Threads;
    std::unique_ptr<Threads> threads_;
};

/// It allocates from `pool` while that has room.
std::shared_ptr<Backend> make_cpu_backend(const DeviceOptions& options,
                                          std::shared_ptr<HostPool> pool = nullptr);

/// Throws `DeviceError` with the reason if that GPU is not usable.
std::shared_ptr<Backend> make_cuda_backend(int gpu, const DeviceOptions& options);

struct BackendAccess {
    static const std::shared_ptr<Backend>& of(const Voxelizer& voxelizer) {
        return voxelizer.backend_;
    }

    static const std::shared_ptr<Backend>& of_gpu(const Voxelizer& voxelizer) {
        if (of(voxelizer)->is_gpu()) return of(voxelizer);
        throw DeviceError("device memory needs a voxelizer on a GPU, and this one is on the CPU");
    }
};

}  // namespace voxelize
