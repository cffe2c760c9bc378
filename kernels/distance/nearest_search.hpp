// The nearest triangle of a BVH. Distances in float leave only a few to be measured exactly.
#pragma once

#include "bvh/traversal.hpp"
#include "distance/slab.hpp"
#include "grid/accessor.hpp"

namespace voxelize {

/// Distances are in the longest side of a voxel.
struct NearestSearch {
    BoxBvh bvh{};
    const TriangleShape* shapes = nullptr;  ///< Of the leaves.
    const NodeSlab* slabs = nullptr;
    Real3 scale{1, 1, 1};  ///< A voxel's sides, in its longest one.
    Float3 per_unit{};
    float limit = HUGE_VALF;  ///< Triangles beyond it need not be found.

    [[nodiscard]] VX_HOST_DEVICE RoughTriangle rough(u32 position, Point from) const {
        return {shapes[position], from, per_unit};
    }

    /// Half the diagonal of a box that extends `units` each way.
    [[nodiscard]] VX_HOST_DEVICE float radius_of(i32 units) const {
        return length(per_unit) * static_cast<float>(units) * 1.0001F;
    }

    /// A node from a point: the way to its slab, and from there to the corners of its box.
    struct Seen {
        Float3 foot, low, high;
    };

    [[nodiscard]] VX_HOST_DEVICE Seen seen_from(Point point, const Range& box, u32 link) const {
        const NodeSlab slab = slabs[link < leaf_link ? link : link - leaf_link + (bvh.count - 1)];
        const Float3 low = between(point, box.low) * per_unit;
        const Float3 foot = slab.foot(low);
        return {foot, low - foot, between(point, box.high) * per_unit - foot};
    }

    /// No triangle below the node is nearer.
    [[nodiscard]] VX_HOST_DEVICE float squared_gap(const Range& box, u32 link, Point point) const {
        const auto [foot, low, high] = seen_from(point, box, link);
        return TriangleShape::squared(foot) +
               TriangleShape::squared(lower(upper(Float3{0, 0, 0}, low), high));
    }
};

/// The corners of a cube that extends `HalfSide` units each way. Each looks for triangles within a
/// reach of its own.
template <i32 HalfSide>
struct Probes {
    static constexpr u32 count = 8;

    const NearestSearch& search;
    Point centre;
    float squared_reach[count];

    [[nodiscard]] VX_HOST_DEVICE static Point step(u32 probe) {
        return (corner_of(probe) * 2 - 1) * HalfSide;
    }
    [[nodiscard]] VX_HOST_DEVICE Float3 offset(u32 probe) const {
        return step(probe).template as<float>() * search.per_unit;
    }

    /// The least squared gap between a node and a probe that reaches it, or else infinity.
    [[nodiscard]] VX_HOST_DEVICE float gap_within_reach(const Range& box, u32 link) const {
        const NearestSearch::Seen seen = search.seen_from(centre, box, link);
        const auto squared_gaps = [&](Float3 point) {
            const Float3 gap = lower(upper(point, seen.low), seen.high) - point;
            const Float3 to_slab = seen.foot * (seen.foot - point * 2.0F);
            return Float3{fmaf(gap.x, gap.x, to_slab.x), fmaf(gap.y, gap.y, to_slab.y),
                          fmaf(gap.z, gap.z, to_slab.z)};
        };
        const Float3 gaps[2] = {squared_gaps(offset(0)), squared_gaps(offset(count - 1))};
        bool is_reached = false;
        VX_UNROLL
        for (u32 i = 0; i < count; ++i)
            is_reached |= gaps[i / 4].x + gaps[i / 2 % 2].y + gaps[i % 2].z <= squared_reach[i];
        return is_reached ? greatest(0x1p-100F, sum(lower(gaps[0], gaps[1]))) : HUGE_VALF;
    }

    [[nodiscard]] VX_HOST_DEVICE bool reaches(const Range& box, u32 link) const {
        return gap_within_reach(box, link) != HUGE_VALF;
    }

    /// Fills in each probe's squared distance, and gives the bound on their errors.
    VX_HOST_DEVICE float measure(u32 position, float* squared) const {
        const RoughTriangle triangle = search.rough(position, centre);
        VX_UNROLL
        for (u32 i = 0; i < count; ++i) squared[i] = triangle.frame.squared_at(offset(i));
        return triangle.squared_slack(sqrtf(squared[0]) + HalfSide * (3.5F / voxel_units));
    }
};

/// Measures in double.
struct ExactNearest {
    NearestTriangle best{HUGE_VAL, 0, 0};

    VX_HOST_DEVICE void add(const TriangleProbe& probe, u32 number, u32 position, Point point) {
        const double squared = probe.nearest_to(point).squared_distance;
        const u64 claim = claim_of(squared, number);
        if (claim > best.claim) best = {squared, claim, position};
    }

    VX_HOST_DEVICE void add(const NearestSearch& search, u32 position, Point point) {
        const BvhLeaf& entry = search.bvh.leaves[position];
        add(TriangleProbe(entry.triangle, search.scale), entry.number, position, point);
    }

    /// The nearer, the greater. It is 0 with no triangle.
    [[nodiscard]] VX_HOST_DEVICE u64 rank() const { return best.claim; }

    [[nodiscard]] VX_HOST_DEVICE float distance() const {
        return sqrtf(static_cast<float>(best.squared_distance) / (voxel_units * voxel_units));
    }
};

/// For each probe, the triangles that may be its nearest.
template <i32 HalfSide>
class Shortlist {
public:
    static constexpr u32 count = Probes<HalfSide>::count;

    /// The arrays are indexed at run time, so they are apart from what a GPU keeps in registers.
    struct Notes {
        ExactNearest nearest[count];
        u32 positions[32];
    };

    VX_HOST_DEVICE Shortlist(const NearestSearch& search, Point centre, Notes& notes)
        : probes{search, centre, {}}, notes_(notes) {
        VX_UNROLL
        for (float& reach : probes.squared_reach) reach = search.limit * search.limit;
    }

    VX_HOST_DEVICE void offer(u32 position) {
        if (taken() == ~0U) finish();
        const i32 place = lowest_bit(~taken());
        notes_.positions[place] = position;
        float squared[count];
        const float slack = probes.measure(position, squared);
        const float lead = slack + 2 * most_slack_;
        VX_UNROLL
        for (u32 i = 0; i < count; ++i) {
            float& reach = probes.squared_reach[i];
            if (squared[i] + lead < reach) listed_[i] = 0;
            if (squared[i] - slack <= reach) listed_[i] |= 1U << place;
            reach = least(reach, squared[i] + slack);
        }
        if ((taken() >> place & 1) != 0) most_slack_ = greatest(most_slack_, slack);
    }

    /// Offers every triangle that may be nearer than those it has, unless that takes more effort.
    VX_HOST_DEVICE bool search(u32 effort) {
        const auto furthest = [&] {
            float most = 0;
            VX_UNROLL
            for (const float reach : probes.squared_reach) most = greatest(most, reach);
            return most;
        };
        return search_nearest_first(
            probes.search.bvh, effort,
            [&](const Range& box, u32 link) { return probes.gap_within_reach(box, link); },
            furthest, [&](u32 position) { offer(position); });
    }

    /// Measures what is listed, in one flat loop so that a warp's threads stay together.
    VX_HOST_DEVICE_RARE static void measure(const NearestSearch& search, Point centre, Notes& notes,
                                            const u32* listed) {
        u32 left = listed[0];
        for (u32 probe = 0;; left &= left - 1) {
            while (left == 0 && ++probe < count) left = listed[probe];
            if (left == 0) return;
            notes.nearest[probe].add(search, notes.positions[lowest_bit(left)],
                                     centre + Probes<HalfSide>::step(probe));
        }
    }

    VX_HOST_DEVICE void finish() {
        u32 listed[count];
        VX_UNROLL
        for (u32 i = 0; i < count; ++i) {
            listed[i] = listed_[i];
            listed_[i] = 0;
        }
        measure(probes.search, probes.centre, notes_, listed);
    }

    Probes<HalfSide> probes;

private:
    [[nodiscard]] VX_HOST_DEVICE u32 taken() const {
        u32 places = 0;
        VX_UNROLL
        for (const u32 own : listed_) places |= own;
        return places;
    }

    Notes& notes_;
    u32 listed_[count] = {};  ///< A bit for each of the notes' positions.
    float most_slack_ = 0;
};

/// Bounds on the distance to the nearest triangle, both kept to a limit.
struct RoughNearest {
    float low, high;
    u32 position;  ///< Of a triangle within `high`, or `no_link`.
};

/// Where many triangles are about as near, as in the middle of a ball, a thread stops after this
/// many nodes. That keeps every launch short.
inline constexpr u32 search_effort = 1024;

/// The bounds may be `tolerance` apart, and any triangle within `enough` ends the search.
VX_HOST_DEVICE RoughNearest find_roughly(const NearestSearch& search, Point point, float limit,
                                         float tolerance = 0, float enough = 0) {
    RoughNearest found{limit, limit + tolerance, no_link};
    const auto reach = [&] {
        return found.high > greatest(enough, tolerance) ? found.high - tolerance : 0;
    };
    const bool is_complete = search_nearest_first(
        search.bvh, search_effort,
        [&](const Range& box, u32 link) {
            return greatest(0x1p-100F, search.squared_gap(box, link, point));
        },
        [&] { return reach() * reach(); },
        [&](u32 position) {
            const RoughTriangle triangle = search.rough(position, point);
            const float distance = sqrtf(triangle.frame.squared_at({0, 0, 0}));
            found.low = least(found.low, distance - triangle.slack);
            if (distance + triangle.slack >= found.high) return;
            found = {found.low, distance + triangle.slack, position};
        });
    found.low = is_complete ? least(found.low, reach()) : 0;
    return found;
}

}  // namespace voxelize
