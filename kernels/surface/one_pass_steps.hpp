// The surface in one pass over the triangles. Bricks have no slots yet, so their voxels go to a
// hash table, from which they are gathered in order at the end.
#pragma once

#include "surface/steps.hpp"

namespace voxelize {

/// Gives a brick an entry when it is first asked for, and marks it in the map.
struct BrickTable {
    BrickMap map;
    u32* owners;  ///< For each entry, its brick's place plus one, or zero.
    u32 entry_bits;
    u32* is_full;  ///< Set if a brick found no entry, which spoils the table.

    [[nodiscard]] VX_HOST_DEVICE u32 places_over(Point step) const { return map.places_over(step); }
    [[nodiscard]] VX_HOST_DEVICE u32 place_of(Point brick) const { return map.place_of(brick); }
    [[nodiscard]] VX_HOST_DEVICE u32 slot_of(Point brick) const {
        return slot_of(map.place_of(brick));
    }

    /// The first two tries are apart from the loop, since a loop on an atomic splits a warp.
    [[nodiscard]] VX_HOST_DEVICE u32 slot_of(u32 place) const {
        const u32 entry = place * 0x9E37'79B1 >> (32 - entry_bits);
        if (takes(entry, place)) return entry;
        return takes(entry ^ 1, place) ? entry ^ 1 : search(entry, place);
    }

private:
    /// Enough for a table that is three quarters full.
    static constexpr u32 max_probes = 64;

    [[nodiscard]] VX_HOST_DEVICE_RARE u32 search(u32 entry, u32 place) const {
        for (u32 probes = 2; probes < max_probes; ++probes) {
            entry = (entry + probes) & ((1U << entry_bits) - 1);
            if (takes(entry, place) || relaxed_load(is_full) != 0) return entry;
        }
        atomic_or(is_full, 1U);
        return entry;
    }

    /// Whether the entry is this brick's, as it becomes if it was free.
    [[nodiscard]] VX_HOST_DEVICE bool takes(u32 entry, u32 place) const {
        const u32 seen = relaxed_load(&owners[entry]);
        if (seen != 0) return seen == place + 1;
        const u32 owner = atomic_replace(&owners[entry], 0U, place + 1);
        if (owner == 0) atomic_or(&map.marks[place / 32], 1U << place % 32);
        return owner == 0 || owner == place + 1;
    }
};

/// Takes a small triangle by setting its voxels.
struct RasterizeSmall {
    OverlapRule rule;
    BrickTable table;
    SetBits sink;

    VX_HOST_DEVICE bool operator()(u32 number, const Triangle& triangle, const ContactRules&,
                                   TriangleTally&) const {
        if (rule.apply_if_tiny(number, triangle, table, sink)) return true;
        // One in a lattice plane waits with the large ones, until the mesh's bounds are known.
        if (triangle.extent() > SmallWidths::max_extent || rule.is_on_lattice(triangle))
            return false;
        rule.apply_to_small(number, triangle, table, sink);
        return true;
    }
};

/// Over the large triangles' contacts, if the list held them all.
struct RasterizeListed {
    SnappedMesh mesh;
    ListView<Contact> contacts;
    const RangeTally* mesh_bounds;
    OverlapRule rule;
    BrickTable table;
    SetBits sink;
    u64 idle_threads;  ///< If they are enough, four share the layers of each contact.

    [[nodiscard]] VX_HOST_DEVICE u64 size() const {
        return *contacts.length > contacts.capacity ? 0 : *contacts.length * (is_shared() ? 4 : 1);
    }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto [number, place] = contacts.items[is_shared() ? index / 4 : index];
        const Point brick = table.map.brick_at(place);
        OverlapRule own = rule;
        if (is_shared()) {
            own.region.low.x = 8 * brick.x + 2 * static_cast<i32>(index % 4);
            own.region.high.x = least(own.region.low.x + 1, rule.region.high.x);
        }
        own.apply_to_brick(number, rule.placed(mesh.triangle(number), mesh_bounds->range()), brick,
                           table.slot_of(place), sink);
    }

private:
    [[nodiscard]] VX_HOST_DEVICE bool is_shared() const {
        return 4 * *contacts.length <= idle_threads;
    }
};

/// Over the table's entries: moves each brick to its slot, and counts its voxels.
struct GatherBricks {
    using Tally = Sum;

    BrickTable table;
    const BrickWords* unsorted;
    BrickKey* keys;
    BrickWords* sorted;
    u64 room;  ///< Only a spoiled table's map has more bricks.
    u64* voxels;

    VX_HOST_DEVICE void operator()(u64 entry, Tally& tally) const {
        const u32 owner = table.owners[entry];
        if (owner == 0) return;
        const BrickWords mask = unsorted[entry];
        const u32 slot = table.map.slot_of(owner - 1);
        if (slot >= room) return;
        sorted[slot] = mask;
        keys[slot] = key_of(table.map.brick_at(owner - 1));
        tally.total += mask.count();
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        if (tally.total != 0) atomic_add(voxels, tally.total);
    }
};

}  // namespace voxelize
