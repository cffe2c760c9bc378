// Distances in a narrow band, from each brick's own list of triangles.
#pragma once

#include "bricks/contacts.hpp"
#include "geometry/distance_frame.hpp"

namespace voxelize {

/// A long list is measured in stretches of this many frames, so that a few bricks with many
/// triangles fill the GPU too.
inline constexpr u32 stretch_frames = 32;

/// The voxels whose centres may be within `band` voxels of a box.
VX_HOST_DEVICE Range voxels_near(const Range& box, float band) {
    const i32 reach = static_cast<i32>(band * voxel_units) + 2;
    return {(box.low - reach + (half_voxel - 1)) >> 8, (box.high + reach - half_voxel) >> 8};
}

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
            is_tiny(work.mesh.triangle(index - work.listed_count)))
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

struct FrameLists {
    BrickList bricks;
    const u32* starts;
    const ListEntry* entries;
    FrameHead* heads;
    DistanceFrame* frames;  ///< Unset for a point.
    float* stretches;       ///< The squared distances of each whole stretch, as of a brick.

    [[nodiscard]] VX_HOST_DEVICE u32 length() const { return starts[bricks.count]; }

    /// Calls `whole(stretch)` for those that lie within a brick's list, and `rest(begin, end)` for
    /// the entries before and after them.
    template <class Rest, class Whole>
    VX_HOST_DEVICE void for_each_part(u64 slot, Rest rest, Whole whole) const {
        for (u32 next = starts[slot], end = starts[slot + 1]; next < end;) {
            const u32 stretch = next / stretch_frames;
            const u32 stop = least(end, (stretch + 1) * stretch_frames);
            stop - next == stretch_frames ? whole(stretch) : rest(next, stop);
            next = stop;
        }
    }

    VX_HOST_DEVICE void lower_column(u32 begin, u32 end, u64 column, float* squared) const {
        const auto x = static_cast<float>(column >> 3);
        const auto y = static_cast<float>(column & 7);
        const u32 own = 1U << (column >> 3) | 256U << (column & 7);
        for (u32 i = begin; i < end; ++i) {
            const FrameHead head = heads[i];
            if (head.is_point()) {
                VX_UNROLL
                for (i32 z = 0; z < 8; ++z)
                    squared[z] = least(squared[z], head.squared_at({x, y, static_cast<float>(z)}));
            } else if ((head.near & own) == own) {
                const DistanceFrame frame = frames[i];
                frame.lower_column(x, y, head.near >> 16, squared);
            }
        }
    }

    /// It may be infinite beyond the band.
    [[nodiscard]] VX_HOST_DEVICE float squared_at(u32 entry, Float3 voxel) const {
        const FrameHead head = heads[entry];
        if (head.is_point()) return head.squared_at(voxel);
        const Point at = voxel.as<i32>();
        const u32 own = 1U << at.x | 1U << (8 + at.y) | 1U << (16 + at.z);
        return (head.near & own) == own ? frames[entry].squared_at(voxel) : HUGE_VALF;
    }
};

/// Over entries.
struct MakeFrames {
    SnappedMesh mesh;
    FrameLists lists;
    float band;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (index >= lists.length()) return;
        const ListEntry entry = lists.entries[index];
        const Triangle triangle = mesh.triangle(entry.triangle);
        const Point brick = lists.bricks.brick(entry.slot);
        const Range near = voxels_near(triangle.bounds(), band);
        const auto layers = [&](i32 axis) {
            const auto below = [&](i32 voxel) {
                return (1U << clamped(voxel - 8 * brick[axis], 0, 8)) - 1;
            };
            return (below(near.high[axis] + 1) & ~below(near.low[axis])) << 8 * axis;
        };
        const bool is_point = triangle.extent() == 0;
        lists.heads[index] = {
            (triangle.a - voxel_centre(brick * 8)).as<float>() * (1.0F / voxel_units),
            layers(0) | layers(1) | layers(2) | (is_point ? 0 : FrameHead::has_frame)};
        if (!is_point) lists.frames[index] = distance_frame(triangle, brick);
    }
};

/// Over the columns of each stretch, of which those that lie within one list do anything.
struct MeasureStretches {
    FrameLists lists;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 stretch = index / brick_columns;
        const auto begin = static_cast<u32>(stretch * stretch_frames);
        const u32 end = begin + stretch_frames;
        if (end > lists.length() || lists.entries[begin].slot != lists.entries[end - 1].slot)
            return;
        float squared[8];
        VX_UNROLL
        for (float& value : squared) value = HUGE_VALF;
        lists.lower_column(begin, end, index % brick_columns, squared);
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z)
            lists.stretches[scratch_index(stretch, index % brick_columns, z)] = squared[z];
    }
};

/// Over the columns of bricks: distances in voxels. Those within the band are the active ones.
struct MeasureFromFrames {
    FrameLists lists;
    float band;
    bool has_squares;  ///< Whether `distances` holds those of the tiny triangles, squared.
    float* distances;
    u8* active;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_columns;
        const u64 column = index % brick_columns;
        float squared[8];
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z)
            squared[z] = has_squares ? distances[scratch_index(slot, column, z)] : HUGE_VALF;
        lists.for_each_part(
            slot, [&](u32 begin, u32 end) { lists.lower_column(begin, end, column, squared); },
            [&](u32 stretch) {
                VX_UNROLL
                for (u32 z = 0; z < 8; ++z)
                    squared[z] =
                        least(squared[z], lists.stretches[scratch_index(stretch, column, z)]);
            });

        u32 bits = 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) {
            const float distance = sqrtf(squared[z]);
            if (distance >= band) continue;
            distances[scratch_index(slot, column, z)] = distance < distance_noise ? 0 : distance;
            bits |= 1U << z;
        }
        active[index] = static_cast<u8>(
            bits & column_within(lists.bricks.column_bottom(index), lists.bricks.dims));
    }
};

}  // namespace voxelize
