// Comparing grids, for the tests and the benchmark.
#pragma once

#include <algorithm>
#include <voxelize/grid.hpp>

namespace voxelize::test {

/// Whether the two hold the same bits in the same form.
inline bool identical(const Grid& a, const Grid& b) {
    const auto same_brick = [](const Brick& p, const Brick& q) {
        return p.origin == q.origin && p.set == q.set && p.inside == q.inside && p.first == q.first;
    };
    const auto same_bytes = [](auto p, auto q) {
        return std::ranges::equal(std::as_bytes(p), std::as_bytes(q));
    };
    return a.placement() == b.placement() && a.voxel_count() == b.voxel_count() &&
           a.background() == b.background() &&
           std::ranges::equal(a.bricks(), b.bricks(), same_brick) &&
           std::ranges::equal(a.full_boxes(), b.full_boxes()) &&
           same_bytes(a.values(), b.values()) && same_bytes(a.counts(), b.counts()) &&
           same_bytes(a.normals(), b.normals()) && same_bytes(a.colors(), b.colors()) &&
           same_bytes(a.labels(), b.labels());
}

}  // namespace voxelize::test
