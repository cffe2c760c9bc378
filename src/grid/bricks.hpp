// The public types of a grid, in the terms of `geometry/brick.hpp`.
#pragma once

#include <voxelize/grid.hpp>

#include "geometry/brick.hpp"

namespace voxelize {

inline Real3 to_real3(const Vec3& v) { return {v[0], v[1], v[2]}; }
inline Point to_point(const Index3& v) { return {v[0], v[1], v[2]}; }
inline Index3 to_index3(Point p) { return {p.x, p.y, p.z}; }
inline Range to_range(const Box& box) { return {to_point(box.begin), to_point(box.end) - 1}; }
inline Box to_box(const Range& range) { return {to_index3(range.low), to_index3(range.high + 1)}; }

inline unsigned bit_of(const Index3& voxel) { return bit_in_brick(to_point(voxel)); }

inline Index3 voxel_of(const Index3& origin, unsigned bit) {
    return to_index3(to_point(origin) + voxel_in_brick({0, 0, 0}, bit));
}

inline bool has_bit(const BrickMask& mask, unsigned bit) { return is_set(mask.data(), bit); }
inline unsigned bits_below(const BrickMask& mask, unsigned bit) {
    return rank_in_brick(mask.data(), bit);
}
unsigned bit_count(const BrickMask& mask);

/// Quicker than `==`, which calls `memcmp`.
template <std::size_t Words>
bool is_empty(const std::array<u64, Words>& mask) {
    u64 all = 0;
    for (const u64 word : mask) all |= word;
    return all == 0;
}

/// The voxels of the brick at `origin` that lie within the grid.
inline BrickMask mask_within(const Index3& origin, const Index3& dims) {
    BrickMask mask{};
    for (u32 x = 0; x < brick_words; ++x)
        mask[x] = word_within(to_point(origin), x, to_point(dims));
    return mask;
}

template <class Visit>
void for_each_bit(const BrickMask& mask, Visit visit) {
    for (unsigned word = 0; word < brick_words; ++word) {
        for (u64 bits = mask[word]; bits != 0; bits &= bits - 1)
            visit(word * 64 + static_cast<unsigned>(lowest_bit(bits)));
    }
}

/// Visits bricks and full boxes in the order of their origins, as `GridBuilder` takes them.
template <class Visit>
void for_each_in_order(std::span<const Brick> bricks, std::span<const FullBox> boxes, Visit visit) {
    auto box = boxes.begin();
    for (const Brick& brick : bricks) {
        for (; box != boxes.end() && box->box.begin < brick.origin; ++box) visit(*box);
        visit(brick);
    }
    for (; box != boxes.end(); ++box) visit(*box);
}

template <class Visit>
void for_each_in_order(const Grid& grid, Visit visit) {
    for_each_in_order(grid.bricks(), grid.full_boxes(), visit);
}

/// What `voxel_count` must be for a grid that no back end has counted.
u64 count_set_voxels(const Grid& grid);

}  // namespace voxelize
