// The CUDA back end: one stream for kernels, on one GPU.
#include <tbb/parallel_for.h>
#include <tbb/task_group.h>

#include <chrono>
#include <cstring>
#include <optional>
#include <utility>

#include "platform/large_pages.hpp"
#include "runtime/cuda/block_cache.hpp"
#include "runtime/cuda/check.cuh"
#include "runtime/cuda/current_gpu.hpp"
#include "runtime/cuda/gpus.hpp"
#include "runtime/cuda/launch_shape.hpp"
#include "runtime/cuda/memory_pools.hpp"
#include "runtime/cuda/owned.hpp"
#include "runtime/cuda/scan.hpp"
#include "runtime/cuda/zeroed_slab.hpp"
#include "runtime/host_pool.hpp"

namespace voxelize {
namespace {

using cuda::attribute;
using cuda::check;
using cuda::Owned;

class CudaBackend final : public Device {
public:
    CudaBackend(int gpu, void* context, const DeviceOptions& options)
        : Device(options),
          gpu_(gpu),
          context_(context),
          pools_(gpu, options.max_memory),
          cache_(options.max_memory != 0 ? 0 : u64{96} << 20) {
        check(cudaStreamCreateWithFlags(&stream_.handle, cudaStreamNonBlocking), "starting");
        check(cudaMallocHost(&pinned_.handle, 2 * max_counter_bytes), "starting");
        std::memset(pinned_.handle, 0, 2 * max_counter_bytes);
        const int blocks =
            cuda::usual_blocks_at_once * attribute(cudaDevAttrMultiProcessorCount, gpu);
        queue_ = {stream_.handle, cuda::whole_grid_within(static_cast<u32>(blocks)),
                  cuda::can_start_early()};
        zeros_ = static_cast<u32*>(from_pool(2 * max_counter_bytes));
        if (zeros_ == nullptr) check(cudaErrorMemoryAllocation, "starting");
        clear(zeros_, 2 * max_counter_bytes);
        if (options.max_memory == 0)
            slab_.memory = static_cast<std::byte*>(from_pool(cuda::ZeroedSlab::capacity));
    }

    ~CudaBackend() override {
        release(zeros_);
        if (slab_.memory != nullptr) release(slab_.memory);
        cache_.free_all([this](void* memory) { release(memory); });
    }

    [[nodiscard]] int gpu() const override { return gpu_; }

    void enter(const std::function<void()>& work) override {
        Backend::enter([&] {
            const cuda::CurrentGpu current(context_);
            try {
                work();
            } catch (const DeviceError&) {
                cuda::look_for_fault(stream_.handle);
                throw;
            }
        });
    }

    void* allocate(u64 bytes) override {
        return cache_.take(bytes, [this](u64 size) { return from_pool(size); });
    }

    void* allocate_zeros(u64 bytes) override {
        return slab_.take(bytes, [this](void* memory, u64 size) { clear(memory, size); });
    }

    void free(void* memory) noexcept override {
        if (!slab_.give_back(memory) && !cache_.give_back(memory)) release(memory);
    }

    void clear(void* memory, u64 bytes) override {
        check(cudaMemsetAsync(memory, 0, bytes, stream_.handle), "clearing memory");
    }

    void copy(void* to, const void* from, u64 bytes) override {
        if (bytes >= 4 * piece && kind_of(to) == cudaMemoryTypeUnregistered &&
            kind_of(from) == cudaMemoryTypeDevice && has_staging(bytes))
            return download(static_cast<char*>(to), static_cast<const char*>(from), bytes);
        queue_copy(to, from, bytes);
    }

    void upload(void* to, const void* from, u64 bytes) override {
        if (bytes < 4 * piece || !has_staging(bytes)) return queue_copy(to, from, bytes);
        upload_on(stream_.handle, {to, from, bytes});
    }

    void upload_aside(const std::vector<Upload>& uploads) override {
        u64 most = 0;
        for (const Upload& own : uploads) most = greatest(most, own.bytes);
        if (most < 4 * piece || !has_staging(most)) return Device::upload_aside(uploads);
        if (aside_.handle == nullptr)
            check(cudaStreamCreateWithFlags(&aside_.handle, cudaStreamNonBlocking), "copying");
        order(stream_.handle, aside_.handle);
        uploader_ = std::make_unique<tbb::task_group>();
        uploader_->run([this, uploads] {
            const cuda::CurrentGpu current(context_);
            for (const Upload& own : uploads) upload_on(aside_.handle, own);
            wait_for(aside_.handle);
        });
    }

    void join_uploads() override {
        if (const auto uploader = std::move(uploader_)) uploader->wait();
    }

    void wait() override { wait_for(stream_.handle); }

    void read(const Readback& counters) override {
        cuda::launch(queue_, 0, cuda::Idle{}, expect(counters));
        receive(counters);
    }

    void* totals() override { return zeros_; }

    cuda::Publication expect(const Readback& counters) override {
        return {.words = static_cast<u32*>(counters.from),
                .count = static_cast<u32>(counters.bytes / sizeof(u32)),
                .clears_words = counters.from == zeros_,
                .stamp = ++stamp_,
                .stamped = static_cast<u64*>(pinned_.handle),
                .finished_blocks = zeros_ + max_counter_bytes / sizeof(u32)};
    }

    void receive(const Readback& counters) override {
        const auto* const stamped = static_cast<u64*>(pinned_.handle);
        const u64 words = counters.bytes / sizeof(u32);
        // A long wait is left to CUDA, which also tells of a kernel that failed.
        const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
        for (u64 word = 0; word < words; ++word) {
            const auto has_come = [&] { return atomic_load(&stamped[word]) >> 32 == stamp_; };
            while (!has_come()) {
                if (std::chrono::steady_clock::now() < patience) continue;
                wait();
                if (!has_come()) check(cudaErrorUnknown, "reading counters");
            }
            const auto value = static_cast<u32>(atomic_load(&stamped[word]));
            std::memcpy(static_cast<char*>(counters.to) + word * sizeof value, &value,
                        sizeof value);
        }
    }

    void scan(const u32* counts, u32* sums, u32 length) override {
        if (cuda::are_few(counts, length)) return cuda::scan_few(queue_, counts, sums, length);
        with_scratch([&](cuda::ScanSpace& space) { cuda::scan(space, counts, sums, length); });
    }

    void scan(const u32* counts, u64* sums, u32 length) override {
        if (cuda::are_few(counts, length)) return cuda::scan_few(queue_, counts, sums, length);
        with_scratch([&](cuda::ScanSpace& space) { cuda::scan(space, counts, sums, length); });
    }

    void scan_bits(const u32* words, u32* sums, u32 length,
                   const cuda::Publication* at_end) override {
        if (cuda::are_few(words, length))
            return cuda::scan_few_bits(queue_, words, sums, length, at_end);
        with_scratch([&](cuda::ScanSpace& space) { cuda::scan_bits(space, words, sums, length); });
        if (at_end != nullptr) cuda::launch(queue_, 0, cuda::Idle{}, *at_end);
    }

    bool sort(PairArrays pairs, PairArrays spare, u64 count) override {
        if (count <= cuda::few_pairs)
            return cuda::sort_few(queue_, pairs, spare, static_cast<u32>(count));
        bool is_in_spare = false;
        with_scratch(
            [&](cuda::ScanSpace& space) { is_in_spare = cuda::sort(space, pairs, spare, count); });
        return is_in_spare;
    }

    void order(Stream first, Stream then) override {
        if (cudaStreamQuery(first) == cudaSuccess) return;
        static_cast<void>(cudaGetLastError());
        Owned<cudaEvent_t, cudaEventDestroy> event;
        check(cudaEventCreateWithFlags(&event.handle, cudaEventDisableTiming), "ordering streams");
        check(cudaEventRecord(event.handle, first), "ordering streams");
        check(cudaStreamWaitEvent(then, event.handle), "ordering streams");
    }

    [[nodiscard]] bool can_reach(const void* memory) const override {
        cudaPointerAttributes found{};
        check(cudaPointerGetAttributes(&found, memory), "looking at an array");
        return found.type == cudaMemoryTypeManaged ||
               (found.type == cudaMemoryTypeDevice && found.device == gpu_);
    }

    [[nodiscard]] HostPool* pinned_pool() override {
        constexpr u64 bytes = 32 * piece;
        if (!host_pool_) {
            check(cudaMallocHost(&pooled_.handle, bytes), "pinning memory");
            host_pool_.emplace(std::span(static_cast<std::byte*>(pooled_.handle), bytes));
        }
        return &*host_pool_;
    }

private:
    // Large copies go through two pinned stages: the threads work on one, and the GPU on the other.
    static constexpr u64 piece = u64{1} << 20;
    static constexpr u64 stage_bytes = 8 * piece;

    /// Pinning memory takes longer than one slow copy does, so the first is left to the driver.
    /// Otherwise the stages are then the caller's.
    bool has_staging(u64 bytes) {
        join_uploads();
        if (!std::exchange(has_copied_much_, true) && bytes < 8 * stage_bytes) return false;
        if (staging_.handle == nullptr)
            check(cudaMallocHost(&staging_.handle, 2 * stage_bytes), "copying");
        return true;
    }

    [[nodiscard]] char* stage_for(u64 offset) const {
        return static_cast<char*>(staging_.handle) + offset % (2 * stage_bytes);
    }

    static cudaMemoryType kind_of(const void* memory) {
        cudaPointerAttributes found{};
        check(cudaPointerGetAttributes(&found, memory), "copying");
        return found.type;
    }

    static void copy_on_host(char* to, const char* from, u64 bytes) {
        tbb::parallel_for(u64{0}, bytes, piece / 2, [&](u64 at) {
            std::memcpy(to + at, from + at, least(piece / 2, bytes - at));
        });
    }

    void queue_copy(void* to, const void* from, u64 bytes) const {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.handle), "copying");
    }

    static void wait_for(cudaStream_t stream) {
        check(cudaStreamSynchronize(stream), "running kernels");
    }

    void upload_on(cudaStream_t stream, const Upload& own) const {
        wait_for(stream);
        for (u64 done = 0; done < own.bytes; done += stage_bytes) {
            const u64 size = least(stage_bytes, own.bytes - done);
            copy_on_host(stage_for(done), static_cast<const char*>(own.from) + done, size);
            wait_for(stream);
            check(cudaMemcpyAsync(static_cast<char*>(own.to) + done, stage_for(done), size,
                                  cudaMemcpyDefault, stream),
                  "copying");
        }
    }

    void download(char* to, const char* from, u64 bytes) {
        const auto size_at = [&](u64 at) { return least(stage_bytes, bytes - at); };
        queue_copy(stage_for(0), from, size_at(0));
        // A stage holds few huge pages, which would leave most threads waiting for their faults.
        tbb::parallel_for(u64{0}, cuda::divided_up(bytes, large_page), [&](u64 page) {
            touch_page({to, bytes}, page);
        });
        for (u64 done = 0; done < bytes; done += stage_bytes) {
            wait();
            if (const u64 next = done + stage_bytes; next < bytes)
                queue_copy(stage_for(next), from + next, size_at(next));
            copy_on_host(to + done, stage_for(done), size_at(done));
        }
    }

    void* from_pool(u64 bytes) { return pools_.allocate(bytes, stream_.handle); }

    void release(void* memory) const noexcept {
        static_cast<void>(cudaFreeAsync(memory, stream_.handle));
    }

    template <class Scan>
    void with_scratch(Scan run) {
        cuda::ScanSpace space{.stream = stream_.handle};
        run(space);
        space.scratch = allocate(space.scratch_bytes);
        if (space.scratch == nullptr) throw OutOfMemory{space.scratch_bytes};
        const auto let_go = [this](void* memory) { free(memory); };
        const std::unique_ptr<void, decltype(let_go)> held(space.scratch, let_go);
        run(space);
    }

    int gpu_;
    void* context_;
    Owned<cudaStream_t, cudaStreamDestroy> stream_, aside_;
    std::unique_ptr<tbb::task_group> uploader_;
    cuda::MemoryPools pools_;
    Owned<void*, cudaFreeHost> pinned_, staging_, pooled_;
    std::optional<HostPool> host_pool_;
    cuda::BlockCache cache_;
    cuda::ZeroedSlab slab_;
    u32* zeros_ = nullptr;  ///< The totals, then the finished blocks. Kernels leave both zero.
    u32 stamp_ = 0;
    bool has_copied_much_ = false;
};

}  // namespace

std::shared_ptr<Device> cuda::start_backend(int gpu, const DeviceOptions& options) {
    void* const context = context_of(gpu);
    const CurrentGpu current(context);
    return {new CudaBackend(gpu, context, options), [context](Device* backend) {
                const CurrentGpu while_freeing(context);
                delete backend;
            }};
}

}  // namespace voxelize
