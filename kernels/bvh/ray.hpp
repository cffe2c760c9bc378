// The triangles that lie in a ray's way. A near miss counts, so that none slips between two.
#pragma once

#include "bvh/packet_traversal.hpp"
#include "bvh/traversal.hpp"

namespace voxelize {

class Ray {
public:
    static constexpr u32 most_effort = 32'768;

    /// It ends at `reach` times `direction`.
    VX_HOST_DEVICE Ray(Point origin, Float3 direction, float reach = 1e30F)
        : origin_(origin),
          direction_(direction),
          inverse_{inverse_of(direction.x), inverse_of(direction.y), inverse_of(direction.z)},
          reach_(reach) {}

    /// Among very many slivers it gives up, and takes itself for blocked. That keeps launches
    /// short.
    [[nodiscard]] VX_HOST_DEVICE bool is_blocked(const BoxBvh& bvh, Sharers sharers = {},
                                                 u32 effort = most_effort) const {
        return share_walk(
            bvh, sharers, [&](const BoxNode& node) { return meets(node.box); },
            [&](const BvhLeaf& leaf) { return meeting(leaf).is_hit(); }, effort);
    }

    struct Hit {
        u32 triangle = no_link;
        bool is_front = false;  ///< Whether it meets the side that the normal points out of.
        float along = 0, whole = 1;

        [[nodiscard]] VX_HOST_DEVICE bool is_hit() const { return triangle != no_link; }
        /// In lengths of the direction.
        [[nodiscard]] VX_HOST_DEVICE float distance() const { return along / whole; }
    };

    /// Calls `visit(hit, leaf)` in no order, each in one of the sharers. False if it gave up.
    template <class Visit>
    VX_HOST_DEVICE bool for_each_hit(const BoxBvh& bvh, Sharers sharers, Visit visit) const {
        return !share_walk(
            bvh, sharers, [&](const BoxNode& node) { return meets(node.box); },
            [&](const BvhLeaf& leaf) {
                const Hit hit = meeting(leaf);
                if (hit.is_hit()) visit(hit, leaf);
                return false;
            },
            most_effort);
    }

    /// It has no distance.
    [[nodiscard]] VX_HOST_DEVICE Hit first_hit(const BoxBvh& bvh, Sharers sharers) const {
        // A hit counts as no nearer than its box, so the first is the same in any order of search.
        constexpr u64 none = u64{0x7F00'0000} << 33;
        u64 first = none;
        const auto note = [&](const Hit& hit, const BvhLeaf& leaf) {
            const float distance =
                greatest(magnitude(hit.distance()), entry_into(leaf.triangle.bounds()));
            first = least(first, u64{bits_as<u32>(distance)} << 33 | u64{hit.triangle} << 1 |
                                     (hit.is_front ? 1 : 0));
        };
        // Enough sharers are sooner through all hits than one is at the first.
        if (sharers.count >= 4 && for_each_hit(bvh, sharers, note)) {
            first = sharers.combined(first, [](u64 a, u64 b) { return least(a, b); });
        } else if (bvh.count != 0) {
            first = none;
            search_nearest_first(
                bvh, most_effort, [&](const Range& box, u32) { return entry_into(box); },
                [&] { return bits_as<float>(static_cast<u32>(first >> 33)); },
                [&](u32 position) {
                    const BvhLeaf leaf = bvh.leaves[position];
                    const Hit hit = meeting(leaf);
                    if (hit.is_hit()) note(hit, leaf);
                });
        }
        return first == none ? Hit{} : Hit{static_cast<u32>(first >> 1), first % 2 != 0};
    }

private:
    VX_HOST_DEVICE static float inverse_of(float value) { return value != 0 ? 1 / value : 1e20F; }

    static constexpr float slack_of_boxes = 1.00001F;

    /// Infinite if it misses.
    [[nodiscard]] VX_HOST_DEVICE float entry_into(const Range& box) const {
        const Float3 at_low = between(origin_, box.low - 1) * inverse_;
        const Float3 at_high = between(origin_, box.high + 1) * inverse_;
        const Float3 leaves = upper(at_low, at_high);
        const float enters = magnitude(greatest(largest(lower(at_low, at_high)), 0.0F));
        return enters <= least(least(leaves.x, leaves.y), least(leaves.z, reach_)) * slack_of_boxes
                   ? enters
                   : HUGE_VALF;
    }

    [[nodiscard]] VX_HOST_DEVICE bool meets(const Range& box) const {
        return entry_into(box) != HUGE_VALF;
    }

    /// Moeller and Trumbore 1997, with no division.
    [[nodiscard]] VX_HOST_DEVICE Hit meeting(const BvhLeaf& leaf) const {
        const Triangle& triangle = leaf.triangle;
        const Float3 ab = between(triangle.a, triangle.b);
        const Float3 ac = between(triangle.a, triangle.c);
        const Float3 across = cross(direction_, ac);
        const float facing = dot(ab, across);
        const Float3 start = between(triangle.a, origin_) * (facing < 0 ? -1.0F : 1.0F);
        const Float3 turned = cross(start, ab);
        const float whole = magnitude(facing);
        const float slack = whole * 0x1p-11F;
        const float u = dot(start, across);
        const float v = dot(direction_, turned);
        const float along = dot(ac, turned);
        const bool is_hit = whole > 0 && u >= -slack && v >= -slack && u + v <= whole + slack &&
                            along >= 0 && along <= reach_ * whole;
        return {is_hit ? leaf.number : no_link, facing > 0, along, whole};
    }

    Point origin_;
    Float3 direction_, inverse_;
    float reach_;
};

}  // namespace voxelize
