// Each brick's own list of the triangles that its band may be measured to.
#pragma once

#include "bricks/contacts.hpp"

namespace voxelize {

/// The contacts of the triangles that count, whose box comes within reach of a voxel centre.
struct BandContacts {
    Contacts work;
    const std::int8_t* kept;  ///< Null if all of the mesh's own triangles are.
    u32 tiny_extent;          ///< Triangles under it are measured without lists.

    [[nodiscard]] VX_HOST_DEVICE bool counts(u32 number) const {
        return kept == nullptr || number >= work.mesh.own_count() || kept[number] != 0;
    }
    [[nodiscard]] VX_HOST_DEVICE bool is_tiny(const Triangle& triangle) const {
        return triangle.extent() < tiny_extent && work.rules.is_small(triangle);
    }

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        if (tiny_extent != 0 && index >= work.listed_count &&
            is_tiny(work.mesh.triangle(work.number_at(index))))
            return;
        work.for_each(index, [&](u32 number, const Triangle& triangle, Point brick, u32 slot) {
            if (!counts(number)) return;
            const Range box = triangle.bounds();
            const Point low = voxel_centre(brick * 8);
            const Float3 gap =
                upper(upper(box.low - (low + 7 * voxel_units), low - box.high), Point{0, 0, 0})
                    .as<float>();
            const auto radius = static_cast<float>(work.rules.reach.radius);
            if (dot(gap, gap) <= radius * radius) visit(number, slot);
        });
    }
};

/// Over contacts.
struct CountFrames {
    BandContacts contacts;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        contacts.for_each(index, [&](u32, u32 slot) { atomic_add(&counts[slot], 1U); });
    }
};

struct ListEntry {
    u32 triangle, slot;
};

/// Over contacts: fills each brick's list, counting `counts` back down.
struct ListEntries {
    BandContacts contacts;
    const u32* starts;
    u32* counts;
    ListEntry* entries;

    VX_HOST_DEVICE void operator()(u64 index) const {
        contacts.for_each(index, [&](u32 number, u32 slot) {
            entries[starts[slot] + atomic_add(&counts[slot], ~0U) - 1] = {number, slot};
        });
    }
};

}  // namespace voxelize
