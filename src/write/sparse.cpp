#include "write/sparse.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_reduce.h>

namespace voxelize::writing {
namespace {

constexpr std::uint64_t lowest_z = every_column;
constexpr std::uint64_t highest_z = lowest_z << 7;

bool holds_brick(const Box& box, const Index3& origin) {
    const auto holds = [&](std::size_t axis) {
        return box.begin[axis] <= origin[axis] && origin[axis] + 8 <= box.end[axis];
    };
    return holds(0) && holds(1) && holds(2);
}

}  // namespace

std::vector<Index3> outer_bricks_of(const Grid& grid, const FullBox& full) {
    const auto [x, y, begin] = full.box.begin;
    const std::int32_t end = full.box.end[2];
    std::vector<std::int32_t> heights{begin, (end - 1) & ~7};
    for (const auto& [dx, dy] : {std::pair{-8, 0}, {8, 0}, {0, -8}, {0, 8}}) {
        std::int32_t z = begin;
        const auto expose_up_to = [&](std::int32_t limit) {
            for (; z < std::min(limit, end); z += 8) heights.push_back(z);
        };
        for (const FullBox& other : in_column(grid.full_boxes(), x + dx, y + dy)) {
            expose_up_to(other.box.begin[2]);
            z = std::max(z, other.box.end[2]);
        }
        expose_up_to(end);
    }
    std::ranges::sort(heights);
    std::vector<Index3> origins;
    for (const std::int32_t z : heights) {
        if (origins.empty() || origins.back()[2] != z) origins.push_back({x, y, z});
    }
    return origins;
}

Box bounds_of(const Index3& origin, const BrickMask& mask) {
    std::uint8_t xs = 0;
    std::uint64_t any_x = 0;
    for (unsigned x = 0; x < 8; ++x) {
        xs |= static_cast<std::uint8_t>(mask[x] != 0 ? 1U << x : 0);
        any_x |= mask[x];
    }
    if (any_x == 0) return no_box;
    std::uint64_t folded = any_x;
    for (const int shift : {32, 16, 8}) folded |= folded >> shift;
    const auto zs = static_cast<std::uint8_t>(folded);
    return {{origin[0] + std::countr_zero(xs), origin[1] + std::countr_zero(any_x) / 8,
             origin[2] + std::countr_zero(zs)},
            {origin[0] + 8 - std::countl_zero(xs), origin[1] + 8 - std::countl_zero(any_x) / 8,
             origin[2] + 8 - std::countl_zero(zs)}};
}

Box set_bounds(const Grid& grid) {
    const std::span<const Brick> bricks = grid.bricks();
    Box bounds = tbb::parallel_reduce(
        tbb::blocked_range(bricks.begin(), bricks.end(), 8192), no_box,
        [](const auto& some, Box box) {
            for (const Brick& brick : some) {
                if (!holds_brick(box, brick.origin))
                    enclose(box, bounds_of(brick.origin, brick.set));
            }
            return box;
        },
        [](Box box, const Box& other) {
            enclose(box, other);
            return box;
        });
    if (is_level_set(grid.kind())) return bounds;
    for (const FullBox& full : grid.full_boxes()) enclose(bounds, full.box);
    return bounds;
}

BrickMask neighbours_of(const BrickMask& mask, const BrickMask& beyond, std::size_t axis,
                        int step) {
    BrickMask result{};
    for (std::size_t x = 0; x < 8; ++x) {
        const std::uint64_t near = mask[x];
        const std::uint64_t far = beyond[x];
        if (axis == 0) {
            const std::size_t next = x + static_cast<std::size_t>(step);
            result[x] = next < 8 ? mask[next] : beyond[next & 7];
        } else if (axis == 1) {
            result[x] = step > 0 ? near >> 8 | far << 56 : near << 8 | far >> 56;
        } else if (step > 0) {
            result[x] = (near >> 1 & ~highest_z) | (far << 7 & highest_z);
        } else {
            result[x] = (near << 1 & ~lowest_z) | (far >> 7 & lowest_z);
        }
    }
    return result;
}

}  // namespace voxelize::writing
