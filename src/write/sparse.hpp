// Finding one's way among a grid's bricks and full boxes.
#pragma once

#include <algorithm>
#include <limits>
#include <voxelize/grid.hpp>

#include "grid/bricks.hpp"
#include "grid/mode_table.hpp"

namespace voxelize::writing {

inline const Index3& origin_of(const Brick& brick) { return brick.origin; }
inline const Index3& origin_of(const FullBox& full) { return full.box.begin; }

/// The bricks or full boxes whose origins sort from `begin` up to, but not including, `end`.
template <class Item>
std::span<const Item> sorted_between(std::span<const Item> items, const Index3& begin,
                                     const Index3& end) {
    const auto key = [](const Item& item) -> const Index3& { return origin_of(item); };
    const auto first = std::ranges::lower_bound(items, begin, {}, key);
    return {first, std::ranges::lower_bound(first, items.end(), end, {}, key)};
}

/// Those in the layer of bricks that starts at `x`.
template <class Item>
std::span<const Item> in_layer(std::span<const Item> items, std::int32_t x) {
    return sorted_between(items, {x, 0, 0}, {x + 8, 0, 0});
}

/// Those in the column of bricks that starts at `x`, `y`.
template <class Item>
std::span<const Item> in_column(std::span<const Item> items, std::int32_t x, std::int32_t y) {
    return sorted_between(items, {x, y, 0}, {x, y + 8, 0});
}

/// Visits the origin of each brick that a full box is made of.
template <class Visit>
void for_each_brick_of(const FullBox& full, Visit visit) {
    for (Index3 at = full.box.begin; at[2] < full.box.end[2]; at[2] += 8) visit(at);
}

/// Visits a full box's voxels, brick by brick.
template <class Visit>
void for_each_voxel_of(const FullBox& full, Visit visit) {
    for_each_brick_of(full, [&](const Index3& origin) {
        for_each_bit(mask_within(origin, full.box.end),
                     [&](unsigned bit) { visit(voxel_of(origin, bit)); });
    });
}

/// The origins of a full box's bricks, without most of those that full boxes hide on every side.
std::vector<Index3> outer_bricks_of(const Grid& grid, const FullBox& full);

/// A box that holds nothing, and that `enclose` can grow.
inline constexpr Box no_box{{max_voxels_per_axis, max_voxels_per_axis, max_voxels_per_axis}, {}};

inline void enclose(Box& box, const Box& other) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.begin[axis] = std::min(box.begin[axis], other.begin[axis]);
        box.end[axis] = std::max(box.end[axis], other.end[axis]);
    }
}

inline Box cube_at(const Index3& low, std::int32_t side) {
    return {low, {low[0] + side, low[1] + side, low[2] + side}};
}

/// The smallest box around a mask's voxels, or `no_box`.
Box bounds_of(const Index3& origin, const BrickMask& mask);

/// The same around a grid's set or active voxels.
Box set_bounds(const Grid& grid);

/// The mask whose voxels have the value of their neighbour at `step` (1 or -1) along `axis`.
/// `beyond` is the next brick in that direction.
BrickMask neighbours_of(const BrickMask& mask, const BrickMask& beyond, std::size_t axis, int step);

}  // namespace voxelize::writing
