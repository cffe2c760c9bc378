// The nearest triangle of a tree. Bounds in float leave only a few to be measured exactly.
#pragma once

#include "geometry/tree_search.hpp"

namespace voxelize {

/// No point of a triangle is nearer than `low`, and `point` is one at `high`, but for `slack`.
struct DistanceBounds {
    float low, high, slack;
    Float3 point;
};

/// For the triangle abc, seen from zero. They hold even where rounding misplaces the point.
VX_HOST_DEVICE DistanceBounds bound_distance(Float3 a, Float3 b, Float3 c) {
    const Float3 ab = b - a;
    const Float3 ac = c - a;
    const float on_ab = -dot(ab, a);
    const float on_ac = -dot(ac, a);
    const float ab_ab = dot(ab, ab);
    const float ab_ac = dot(ab, ac);
    const float ac_ac = dot(ac, ac);
    const float of_b = ac_ac * on_ab - ab_ac * on_ac;
    const float of_c = ab_ab * on_ac - ab_ac * on_ab;
    const float of_a = ab_ab * ac_ac - ab_ac * ab_ac - of_b - of_c;
    const float from_b = on_ac - ab_ac - on_ab + ab_ab;
    const float from_c = on_ab - ab_ac - on_ac + ac_ac;
    Float3 weights{of_a, of_b, of_c};
    if (of_a <= 0 && from_b >= 0 && from_c >= 0) weights = {0, from_c, from_b};
    if (of_b <= 0 && on_ac >= 0 && on_ac <= ac_ac) weights = {ac_ac - on_ac, 0, on_ac};
    if (of_c <= 0 && on_ab >= 0 && on_ab <= ab_ab) weights = {ab_ab - on_ab, on_ab, 0};
    if (on_ac >= ac_ac && from_c <= 0) weights = {0, 0, 1};
    if (on_ab >= ab_ab && from_b <= 0) weights = {0, 1, 0};
    weights = upper(weights, Float3{0, 0, 0});
    if ((on_ab <= 0 && on_ac <= 0) || sum(weights) < 1e-30F) weights = {1, 0, 0};
    weights = weights * (1 / sum(weights));

    const Float3 point = a + ab * weights.y + ac * weights.z;
    const float high = length(point);
    const float support = least(dot(point, a), least(dot(point, b), dot(point, c)));
    const float size = sum(magnitudes(a)) + sum(magnitudes(ab)) + sum(magnitudes(ac));
    return {high > 1e-6F ? support / high : 0, high, 5e-4F + 1e-6F * size, point};
}

/// Distances are in the longest side of a voxel.
struct NearestSearch {
    DistanceTree tree{};
    Real3 scale{1, 1, 1};  ///< A voxel's sides, in its longest one.
    Float3 per_unit{};
    float limit = HUGE_VALF;  ///< Triangles beyond it need not be found.

    NearestSearch() = default;
    NearestSearch(const DistanceTree& tree, Real3 scale, double limit)
        : tree(tree),
          scale(scale),
          per_unit((scale / voxel_units).as<float>()),
          limit(static_cast<float>(limit)) {}

    [[nodiscard]] VX_HOST_DEVICE Float3 offset(Point to, Point from) const {
        return (to - from).as<float>() * per_unit;
    }

    [[nodiscard]] VX_HOST_DEVICE DistanceBounds bounds(u32 position, Point point) const {
        const Triangle triangle = tree.leaves[position].triangle;
        return bound_distance(offset(triangle.a, point), offset(triangle.b, point),
                              offset(triangle.c, point));
    }

    /// Half the diagonal of a box that extends `units` each way.
    [[nodiscard]] VX_HOST_DEVICE float radius_of(i32 units) const {
        return length(per_unit) * static_cast<float>(units) * 1.0001F;
    }

    /// Offers the shortlist every triangle that may be nearer than those it has.
    template <class List>
    VX_HOST_DEVICE void search(List& list) const {
        const auto distance = [&](const Range& box) {
            const Float3 gap = offset(lower(upper(list.point, box.low), box.high), list.point);
            return dot(gap, gap);
        };
        search_nearest_first(
            tree, distance, [&] { return list.reach * list.reach; },
            [&](u32 position) { list.offer(position); });
    }
};

/// The triangles that may be the nearest to a point. `Measure::add(position)` measures one.
template <class Measure>
class Shortlist {
public:
    VX_HOST_DEVICE Shortlist(const NearestSearch& search, Point point, Measure measure)
        : point(point), reach(search.limit), search_(search), measure_(measure) {}

    VX_HOST_DEVICE void offer(u32 position) {
        const DistanceBounds found = search_.bounds(position, point);
        const float low = found.low - found.slack;
        if (low > reach) return;
        const float high = found.high + found.slack;
        if (high < lowest_) count_ = 0;
        reach = least(reach, high);
        if (count_ == capacity) measure_all();
        lowest_ = count_ == 0 ? low : least(lowest_, low);
        entries_[count_++] = {position, low};
    }

    [[nodiscard]] VX_HOST_DEVICE const Measure& finish() {
        measure_all();
        return measure_;
    }

    Point point;
    float reach;  ///< The nearest is no further.

private:
    static constexpr u32 capacity = 12;

    VX_HOST_DEVICE void measure_all() {
        for (u32 i = 0; i < count_; ++i) {
            while (i < count_ && entries_[i].low > reach) ++i;
            if (i < count_) measure_.add(search_, entries_[i].position, point);
        }
        count_ = 0;
    }

    const NearestSearch& search_;
    Measure measure_;
    float lowest_ = 0;
    u32 count_ = 0;
    struct {
        u32 position;
        float low;
    } entries_[capacity];
};

/// Measures in double.
struct ExactNearest {
    NearestTriangle best{HUGE_VAL, 0, 0};

    VX_HOST_DEVICE void add(const NearestSearch& search, u32 position, Point point) {
        const TreeLeaf& entry = search.tree.leaves[position];
        const double squared =
            TriangleProbe(entry.triangle, search.scale).nearest_to(point).squared_distance;
        const u64 claim = claim_of(squared, entry.number);
        if (claim > best.claim) best = {squared, claim, position};
    }

    [[nodiscard]] VX_HOST_DEVICE float distance() const {
        return sqrtf(static_cast<float>(best.squared_distance) / (voxel_units * voxel_units));
    }
};

/// It may find none beyond the search's limit. `guess` is the position of a near triangle.
VX_HOST_DEVICE ExactNearest find_nearest(const NearestSearch& search, Point point,
                                         u32 guess = no_link) {
    Shortlist<ExactNearest> list(search, point, {});
    if (guess != no_link) list.offer(guess);
    search.search(list);
    return list.finish();
}

}  // namespace voxelize
