// Joins a polygon's holes to its outline. A loop is a vector of corners that have a `position`.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "mesh/transform.hpp"

namespace voxelize::reading {

/// Seen along the normal.
inline bool cross_each_other(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d,
                             const Vec3& normal) {
    const auto side = [&](const Vec3& from, const Vec3& to, const Vec3& point) {
        return dot(normal, cross(difference(to, from), difference(point, from)));
    };
    return side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;
}

/// Twice as long as its area.
template <class Loop>
Vec3 normal_of(const Loop& loop) {
    Vec3 total{};
    for (std::size_t i = 2; i < loop.size(); ++i)
        total = sum(total, cross(difference(loop[i - 1].position, loop[0].position),
                                 difference(loop[i].position, loop[0].position)));
    return total;
}

/// Joins the last of the loops to the first, by the shortest bridge that crosses no edge.
/// `check` is called often, and may throw.
template <class Loop>
void bridge_last(std::vector<Loop>& loops, const auto& check) {
    Loop& outline = loops.front();
    Loop& hole = loops.back();
    const Vec3 normal = normal_of(outline);
    if (dot(normal, normal_of(hole)) > 0) std::ranges::reverse(hole);
    const auto is_clear = [&](const Vec3& from, const Vec3& to) {
        return std::ranges::all_of(loops, [&](const Loop& loop) {
            for (std::size_t i = 0; i < loop.size(); ++i) {
                if (cross_each_other(from, to, loop[i].position,
                                     loop[(i + 1) % loop.size()].position, normal))
                    return false;
            }
            return true;
        });
    };
    // An earlier bridge's end is there twice, and only one of the two faces the hole.
    const auto faces = [&](std::size_t i, const Vec3& way) {
        const Vec3& own = outline[i].position;
        const Vec3 next = difference(outline[(i + 1) % outline.size()].position, own);
        const Vec3 before =
            difference(outline[(i + outline.size() - 1) % outline.size()].position, own);
        const bool after_next = dot(normal, cross(next, way)) > 0;
        const bool before_previous = dot(normal, cross(way, before)) > 0;
        return dot(normal, cross(next, before)) > 0 ? after_next && before_previous
                                                    : after_next || before_previous;
    };
    std::tuple<double, std::size_t, std::size_t> best{HUGE_VAL, 0, 0};
    for (std::size_t i = 0; i < outline.size(); ++i) {
        check();
        for (std::size_t j = 0; j < hole.size(); ++j) {
            const Vec3 way = difference(hole[j].position, outline[i].position);
            if (dot(way, way) < std::get<0>(best) && faces(i, way) &&
                is_clear(outline[i].position, hole[j].position))
                best = {dot(way, way), i, j};
        }
    }
    const auto [squared, from, to] = best;
    std::ranges::rotate(hole, hole.begin() + static_cast<std::ptrdiff_t>(to));
    hole.push_back(hole.front());
    hole.push_back(outline[from]);
    outline.insert(outline.begin() + static_cast<std::ptrdiff_t>(from + 1), hole.begin(),
                   hole.end());
    loops.pop_back();
}

}  // namespace voxelize::reading
