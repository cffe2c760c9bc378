// Comparing grids, for the tests and the benchmark.
#pragma once

#include <algorithm>
#include <voxelize/grid.hpp>

#include "grid/fields.hpp"

namespace voxelize::test {

/// Whether the two hold the same bits in the same form.
inline bool identical(const Grid& a, const Grid& b) {
    const auto same_brick = [](const Brick& p, const Brick& q) {
        return p.origin == q.origin && p.set == q.set && p.inside == q.inside && p.first == q.first;
    };
    const auto same_field = [&](const Field& field) {
        return std::ranges::equal(a.field_bytes(field.name), b.field_bytes(field.name));
    };
    return a.placement() == b.placement() && a.voxel_count() == b.voxel_count() &&
           a.background() == b.background() &&
           std::ranges::equal(a.bricks(), b.bricks(), same_brick) &&
           std::ranges::equal(a.full_boxes(), b.full_boxes()) &&
           std::ranges::all_of(fields, same_field);
}

}  // namespace voxelize::test
