// Keys with a value each, which steps fill in and the back end sorts.
#pragma once

#include "runtime/buffer.hpp"

namespace voxelize {

/// Sorted pairs as steps see them.
struct SortedPairs {
    const u64* keys;
    const u32* values;
    u64 count;

    /// Where the run of equal keys that starts at `index` ends. If none starts there, `index`.
    [[nodiscard]] VX_HOST_DEVICE u64 end_of_run(u64 index) const {
        if (index > 0 && keys[index - 1] == keys[index]) return index;
        u64 end = index + 1;
        while (end < count && keys[end] == keys[index]) ++end;
        return end;
    }
};

class Pairs {
public:
    Pairs() = default;
    Pairs(Backend& backend, u64 count) : keys_(backend, count), values_(backend, count) {}

    [[nodiscard]] PairArrays arrays() const { return {keys_.data(), values_.data()}; }
    [[nodiscard]] SortedPairs view() const { return {keys_.data(), values_.data(), keys_.size()}; }

    void shorten(u64 count) {
        keys_.shorten(count);
        values_.shorten(count);
    }

    /// See `Backend::sort`.
    void sort(Backend& backend) {
        if (keys_.size() < 2) return;
        Pairs spare(backend, keys_.size());
        if (backend.sort(arrays(), spare.arrays(), keys_.size())) *this = std::move(spare);
    }

private:
    Buffer<u64> keys_;
    Buffer<u32> values_;
};

}  // namespace voxelize
