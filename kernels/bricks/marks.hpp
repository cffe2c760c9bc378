// A list that is kept as a bit for each place. Its items come in order, so that the threads of a
// warp get neighbours, which a list that many append to does not give.
#pragma once

#include "grid/chunk_views.hpp"
#include "runtime/buffer.hpp"

namespace voxelize {

template <class Word>
VX_HOST_DEVICE void mark_place(Word* marks, u64 place) {
    constexpr u64 bits = 8 * sizeof(Word);
    atomic_or(&marks[place / bits], Word{1} << place % bits);
}

/// The voxel of a place among the bits of the bricks' masks.
VX_HOST_DEVICE Point voxel_at(const BrickList& bricks, u64 place) {
    return voxel_in_brick(bricks.brick(place / brick_voxels), place % brick_voxels);
}

struct MarkedPlaces {
    const u32* marks;
    const u32* ranks;
    u32 words;  ///< The last has no marks.

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return ranks[words - 1]; }

    [[nodiscard]] VX_HOST_DEVICE u64 operator[](u64 index) const {
        const u64 word = upper_bound(ranks, words, index) - 1;
        const u64 bits = marks[word];
        return 32 * word + bit_of_rank(&bits, static_cast<u32>(index - ranks[word]));
    }
};

class Marks {
public:
    Marks() = default;
    Marks(Backend& backend, u64 places) : backend_(&backend) {
        if (places > UINT32_MAX) throw OutOfMemory{places / 4};
        marks_ = Buffer<u32>::zeroed(backend, places / 128 * 4 + 8);
    }

    [[nodiscard]] u32* data() const { return marks_.data(); }

    /// Once all are marked.
    [[nodiscard]] MarkedPlaces in_order() {
        const auto words = static_cast<u32>(marks_.size());
        ranks_ = Buffer<u32>(*backend_, words);
        backend_->scan_bits(marks_.data(), ranks_.data(), words, nullptr);
        return {marks_.data(), ranks_.data(), words};
    }

private:
    Backend* backend_ = nullptr;
    Buffer<u32> marks_, ranks_;
};

}  // namespace voxelize
