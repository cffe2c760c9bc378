// Which triangles matter to which bricks of a tile.
//
// A small triangle is taken whole, by one thread, and its bricks follow from its box. A large one
// is cut into stacks of bricks, one to a thread, and each brick it touches is listed as a contact.
#pragma once

#include <array>

#include "bricks/brick_map.hpp"
#include "geometry/footprint.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

struct Contact {
    u32 triangle;
    u32 place;
};

struct ContactRules {
    Range tile;
    Reach reach;
    /// The volume modes need what lies below the grid too. The lowest bricks take it up, through
    /// the shadow that such a triangle casts on them.
    bool has_floor;

    [[nodiscard]] VX_HOST_DEVICE bool casts_shadow(const Range& box) const {
        return has_floor && box.low.z < tile.low.z * brick_units;
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_small(const Triangle& triangle) const {
        return triangle.extent() <= SmallWidths::max_extent && !casts_shadow(triangle.bounds());
    }

    /// The bricks that the triangle's own shape may touch.
    [[nodiscard]] VX_HOST_DEVICE Range bricks_of(const Range& box) const {
        Range bricks = reach.bricks_near(box) & tile;
        if (casts_shadow(box)) bricks.low.z = tile.low.z + 1;
        return bricks;
    }

    [[nodiscard]] VX_HOST_DEVICE Range shadow_bricks_of(const Range& box) const {
        Range bricks = reach.bricks_near(box) & tile;
        bricks.low.z = bricks.high.z = tile.low.z;
        return bricks;
    }

    [[nodiscard]] VX_HOST_DEVICE Footprint footprint(Triangle triangle, bool of_shadow) const {
        const Range bricks =
            of_shadow ? shadow_bricks_of(triangle.bounds()) : bricks_of(triangle.bounds());
        if (of_shadow)
            triangle.a.z = triangle.b.z = triangle.c.z = tile.low.z * brick_units + brick_units / 2;
        return {triangle, bricks, reach};
    }
};

/// Over triangles: the bricks of the tile that any can reach.
struct BoundContacts {
    using Tally = RangeTally;

    SnappedMesh mesh;
    ContactRules rules;
    RangeTally* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        Range bricks = rules.reach.bricks_near(mesh.triangle(index).bounds());
        if (rules.has_floor) {
            // What is above the grid still leaves the inside open up to its top.
            bricks.low.z = least(bricks.low.z, rules.tile.high.z);
            bricks.high.z = greatest(bricks.high.z, rules.tile.low.z);
        }
        bricks = bricks & rules.tile;
        if (!bricks.empty()) tally.add(bricks);
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { tally.commit_to(total); }
};

struct TriangleTally {
    u64 processed;       ///< The mesh's own triangles that were taken up.
    u64 small_contacts;  ///< Pairs of a small triangle and a brick.
    u64 stacks;
    u64 fault;
    RangeTally bounds;  ///< Of the mesh's own triangles.

    VX_HOST_DEVICE void merge(const TriangleTally& other) {
        processed += other.processed;
        small_contacts += other.small_contacts;
        stacks += other.stacks;
        fault = greatest(fault, other.fault);
        bounds.merge(other.bounds);
    }
};

struct ContactCounters {
    TriangleTally triangles;
    /// The large triangles' stacks so far, above `LargeList::place_bits` for their number.
    u64 large;
    u64 contacts;
};

/// The large triangles. One atomic gives each its place here and its range of stacks, so the
/// list comes out sorted by stack with no scan.
struct LargeList {
    u64* first_stacks;  ///< Twice the first stack's number, plus one for a shadow.
    u32* triangles;
    u32 place_bits;
    u64 max_stacks;  ///< Past this the work is done another way.
    ContactCounters* counters;

    VX_HOST_DEVICE void add(u32 triangle, u64 stacks, bool is_shadow) const {
        const u64 before = reserve(&counters->large, stacks << place_bits | 1);
        first_stacks[place_in(before)] = (before >> place_bits) * 2 + (is_shadow ? 1 : 0);
        triangles[place_in(before)] = triangle;
    }

    /// The place of the triangle that has this stack, once all have been added.
    [[nodiscard]] VX_HOST_DEVICE u64 owner_of(u64 stack) const {
        return upper_bound(first_stacks, place_in(counters->large), 2 * stack + 1) - 1;
    }

    [[nodiscard]] VX_HOST_DEVICE u64 first_stack(u64 place) const {
        return first_stacks[place] / 2;
    }
    [[nodiscard]] VX_HOST_DEVICE bool is_shadow(u64 place) const {
        return first_stacks[place] % 2 != 0;
    }

private:
    [[nodiscard]] VX_HOST_DEVICE u64 place_in(u64 counter) const {
        return counter & ((u64{1} << place_bits) - 1);
    }
};

/// Takes a small triangle by marking its bricks.
struct MarkSmall {
    BrickMap map;

    VX_HOST_DEVICE bool operator()(u32, const Triangle& triangle, const ContactRules& rules,
                                   TriangleTally& tally) const {
        if (!rules.is_small(triangle)) return false;
        tally.small_contacts += map.mark_all(rules.bricks_of(triangle.bounds()));
        return true;
    }
};

/// Over triangles: checks each, offers it to `take_small`, and lists it as large if that declines.
template <class TakeSmall>
struct ClassifyTriangles {
    using Tally = TriangleTally;

    SnappedMesh mesh;
    ContactRules rules;
    TakeSmall take_small;
    LargeList large;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        Fault fault = Fault::none;
        const auto number = static_cast<u32>(index);
        const bool is_own = number < mesh.own_count();
        const Triangle triangle =
            is_own ? mesh.own_triangle(number, fault) : mesh.added[number - mesh.own_count()];
        const Range box = triangle.bounds();
        if (is_own) {
            ++tally.processed;
            tally.bounds.add(box);
            if (fault != Fault::none) tally.fault = greatest(tally.fault, fault_code(index, fault));
        }
        if (take_small(number, triangle, rules, tally)) return;
        const bool has_shadow = rules.casts_shadow(box) && !rules.shadow_bricks_of(box).empty();
        for (u32 shadow = rules.bricks_of(box).empty() ? 1 : 0; shadow < (has_shadow ? 2U : 1U);
             ++shadow) {
            const u64 stacks = rules.footprint(triangle, shadow != 0).stacks();
            large.add(number, stacks, shadow != 0);
            tally.stacks += stacks;
        }
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        TriangleTally& total = large.counters->triangles;
        atomic_add(&total.processed, tally.processed);
        if (tally.small_contacts != 0) atomic_add(&total.small_contacts, tally.small_contacts);
        if (tally.stacks != 0) atomic_add(&total.stacks, tally.stacks);
        if (tally.fault != 0) atomic_max(&total.fault, tally.fault);
        tally.bounds.commit_to(&total.bounds);
    }
};

/// Over the large triangles' stacks: marks their bricks and lists the contacts.
struct ListContacts {
    SnappedMesh mesh;
    ContactRules rules;
    BrickMap map;
    LargeList large;
    ListView<Contact> contacts;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const {
        const u64 stacks = large.counters->triangles.stacks;
        return stacks <= large.max_stacks ? stacks : 0;
    }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 owner = large.owner_of(index);
        const Footprint::Stack stack =
            footprint(owner).stack(static_cast<u32>(index - large.first_stack(owner)));
        u64 next = reserve(contacts.length, count_bits(stack.bricks));
        mark(stack, [&](u32 place) { contacts.put(next++, {large.triangles[owner], place}); });
    }

    /// Sets each triangle up once, and spares the threads their queue at the list's length.
    void batch(u64 begin, u64 end) const {
        std::array<Contact, 1024> held;
        u64 count = 0;
        const auto hand_in = [&] {
            const u64 first = reserve(contacts.length, count);
            for (u64 i = 0; i < count; ++i) contacts.put(first + i, held[i]);
            count = 0;
        };
        for (u64 index = begin, owner = large.owner_of(begin); index < end; ++owner) {
            const Footprint stacks = footprint(owner);
            const u64 first = large.first_stack(owner);
            for (; index < least(end, first + stacks.stacks()); ++index) {
                mark(stacks.stack(static_cast<u32>(index - first)), [&](u32 place) {
                    held[count++] = {large.triangles[owner], place};
                    if (count == held.size()) hand_in();
                });
            }
        }
        hand_in();
    }

private:
    [[nodiscard]] VX_HOST_DEVICE Footprint footprint(u64 owner) const {
        return rules.footprint(mesh.triangle(large.triangles[owner]), large.is_shadow(owner));
    }

    template <class Then>
    VX_HOST_DEVICE void mark(const Footprint::Stack& stack, Then then) const {
        for (u32 bricks = stack.bricks; bricks != 0; bricks &= bricks - 1) {
            const u32 place = map.place_of(stack.first + stack.step * lowest_bit(bricks));
            map.mark(place);
            then(place);
        }
    }
};

/// The work of every step that goes over triangles and bricks: first the listed contacts, then
/// the triangles, of which only the small ones do anything.
struct Contacts {
    SnappedMesh mesh;
    ContactRules rules;
    BrickMap map;
    const BrickKey* keys;
    const Contact* listed;
    u64 listed_count;
    u64 count;
    Range mesh_bounds;
    Point dims;
    u32 share_bits;  ///< A small triangle's bricks are dealt out among 2 to this power of indices.

    /// The same work, if need be in more indices, so that a small mesh fills a GPU.
    [[nodiscard]] Contacts spread_over(u64 threads) const {
        Contacts spread = *this;
        if (mesh.count() > 2 * threads) return spread;
        spread.share_bits = 2;
        spread.count = listed_count + ((count - listed_count) << spread.share_bits);
        return spread;
    }

    [[nodiscard]] VX_HOST_DEVICE u32 number_at(u64 index) const {
        return index < listed_count ? listed[index].triangle
                                    : static_cast<u32>((index - listed_count) >> share_bits);
    }

    /// Calls `visit(number, triangle, brick, slot)` for each pair that `index` stands for.
    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        for_each(
            index, [](const Triangle&, const Range& bricks) { return bricks; }, visit);
    }

    /// The same, where `narrow(triangle, bricks)` gives those of a small triangle's bricks that
    /// matter.
    template <class Narrow, class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Narrow narrow, Visit visit) const {
        const bool is_listed = index < listed_count;
        const u32 number = number_at(index);
        const Triangle triangle = mesh.triangle(number);
        if (!is_listed && !rules.is_small(triangle)) return;
        const Point own = is_listed ? brick_of(keys[map.slot_of(listed[index].place)]) : Point{};
        const Range bricks =
            is_listed ? Range{own, own} : narrow(triangle, rules.bricks_of(triangle.bounds()));
        const u32 shares = is_listed ? 1 : 1U << share_bits;
        for_each_point(bricks, (index - listed_count) & (shares - 1), shares,
                       [&](Point brick) { visit(number, triangle, brick, map.slot_of(brick)); });
    }
};

}  // namespace voxelize
