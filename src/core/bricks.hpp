// Walking the bits of a brick on the host.
#pragma once

#include <bit>
#include <voxelize/grid.hpp>

namespace voxelize {

/// A voxel's bit within its brick, from 0 to 511.
constexpr unsigned bit_of(const Index3& voxel) {
    return static_cast<unsigned>((voxel[0] & 7) << 6 | (voxel[1] & 7) << 3 | (voxel[2] & 7));
}

constexpr Index3 voxel_of(const Index3& origin, unsigned bit) {
    const auto offset = static_cast<std::int32_t>(bit);
    return {origin[0] + (offset >> 6), origin[1] + (offset >> 3 & 7), origin[2] + (offset & 7)};
}

constexpr bool has_bit(const BrickMask& mask, unsigned bit) {
    return (mask[bit / 64] >> bit % 64 & 1) != 0;
}

/// How many bits below `bit` are set.
constexpr unsigned bits_below(const BrickMask& mask, unsigned bit) {
    int count = 0;
    for (unsigned word = 0; word < bit / 64; ++word) count += std::popcount(mask[word]);
    if (bit % 64 != 0) count += std::popcount(mask[bit / 64] << (64 - bit % 64));
    return static_cast<unsigned>(count);
}

constexpr unsigned bit_count(const BrickMask& mask) { return bits_below(mask, 512); }

template <class Visit>
void for_each_bit(const BrickMask& mask, Visit visit) {
    for (unsigned word = 0; word < 8; ++word) {
        for (std::uint64_t bits = mask[word]; bits != 0; bits &= bits - 1) {
            visit(word * 64 + static_cast<unsigned>(std::countr_zero(bits)));
        }
    }
}

}  // namespace voxelize
