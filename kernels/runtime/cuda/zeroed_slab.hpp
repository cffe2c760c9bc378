// Small arrays of zeros, cut from one slab. A dirty mesh takes some forty, and clearing each for
// itself would be a launch. All use is on one stream.
#pragma once

#include <atomic>
#include <utility>

#include "runtime/cuda/launch_shape.hpp"

namespace voxelize::cuda {

class ZeroedSlab {
public:
    static constexpr u64 capacity = u64{16} << 20;

    /// `capacity` bytes that hold anything, or null for a slab that gives nothing.
    std::byte* memory = nullptr;

    /// Null if there is no room. Once all is back, it has `clear(memory, bytes)` make more.
    template <class Clear>
    void* take(u64 bytes, Clear clear) {
        if (memory == nullptr || bytes > biggest) return nullptr;
        if (used_ > biggest && taken_ == 0) {
            clear(memory, used_);
            used_ = 0;
        }
        const u64 size = divided_up(bytes, 256) * 256;
        if (used_ + size > capacity) return nullptr;
        ++taken_;
        return memory + std::exchange(used_, used_ + size);
    }

    /// False if it is not a part of the slab.
    bool give_back(const void* part) {
        if (memory == nullptr ||
            reinterpret_cast<u64>(part) - reinterpret_cast<u64>(memory) >= capacity)
            return false;
        --taken_;
        return true;
    }

private:
    static constexpr u64 biggest = capacity / 8;

    u64 used_ = capacity;
    std::atomic<u64> taken_ = 0;  ///< A result may be dropped on another thread.
};

}  // namespace voxelize::cuda
