// Keeps small device allocations for the next run. Even CUDA's own pool takes microseconds a call,
// which is much of a small grid's time. All use is on one stream, so a block is free at once.
#pragma once

#include <bit>
#include <mutex>
#include <vector>

#include "geometry/portable.hpp"

namespace voxelize::cuda {

class BlockCache {
public:
    explicit BlockCache(u64 capacity) : room_(capacity) {}

    /// A kept block, or one from `allocate(bytes)`, which may give null.
    template <class Allocate>
    void* take(u64 bytes, Allocate allocate) {
        const u64 size = std::bit_ceil(greatest(bytes, smallest));
        const std::scoped_lock lock(mutex_);
        for (Block& block : blocks_) {
            if (block.is_taken || block.size != size) continue;
            block.is_taken = true;
            return block.memory;
        }
        if (size > least(room_, biggest) || blocks_.size() == max_blocks) return allocate(bytes);
        void* memory = allocate(size);
        if (memory == nullptr) return nullptr;
        blocks_.push_back({memory, size, true});
        room_ -= size;
        return memory;
    }

    /// False if the memory is not one of its blocks, and so is the caller's to free.
    bool give_back(void* memory) {
        const std::scoped_lock lock(mutex_);
        for (Block& block : blocks_) {
            if (block.memory != memory) continue;
            block.is_taken = false;
            return true;
        }
        return false;
    }

    template <class Free>
    void free_all(Free free) {
        for (const Block& block : blocks_) free(block.memory);
        blocks_.clear();
    }

private:
    static constexpr u64 smallest = 1 << 12;
    static constexpr u64 biggest = 1 << 24;
    static constexpr u64 max_blocks = 128;

    struct Block {
        void* memory;
        u64 size;
        bool is_taken;
    };

    std::mutex mutex_;  ///< A result may be dropped on another thread.
    std::vector<Block> blocks_;
    u64 room_;
};

}  // namespace voxelize::cuda
