// Lends out parts of one block of host memory, to any thread.
#pragma once

#include <map>
#include <mutex>
#include <span>

#include "geometry/portable.hpp"

namespace voxelize {

class HostPool {
public:
    static constexpr u64 alignment = 256;

    explicit HostPool(std::span<std::byte> memory) : memory_(memory) {}

    /// The lowest gap that is large enough, or null.
    void* take(u64 bytes) {
        bytes = (greatest<u64>(bytes, 1) + alignment - 1) / alignment * alignment;
        const std::scoped_lock lock(mutex_);
        std::byte* start = memory_.data();
        for (const auto& [other, size] : lent_) {
            if (static_cast<u64>(other - start) >= bytes) break;
            start = other + size;
        }
        if (static_cast<u64>(std::to_address(memory_.end()) - start) < bytes) return nullptr;
        lent_.emplace(start, bytes);
        return start;
    }

    /// False if the memory is not the pool's.
    bool give_back(void* memory) {
        const std::scoped_lock lock(mutex_);
        return lent_.erase(static_cast<std::byte*>(memory)) != 0;
    }

private:
    std::span<std::byte> memory_;
    std::mutex mutex_;
    std::map<std::byte*, u64> lent_;
};

}  // namespace voxelize
