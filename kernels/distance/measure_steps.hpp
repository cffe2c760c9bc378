// Distances in a narrow band, from each brick's own list of triangles.
#pragma once

#include "distance/frames.hpp"
#include "distance/list_steps.hpp"

namespace voxelize {

struct FrameLists {
    BrickList bricks;
    const u32* starts;
    const ListEntry* entries;
    Frames frames;
    float* stretches;  ///< The squared distances of each whole stretch, as of a brick.

    [[nodiscard]] VX_HOST_DEVICE u32 length() const { return starts[bricks.count]; }

    [[nodiscard]] VX_HOST_DEVICE bool has_whole_stretch(u64 slot) const {
        return (starts[slot] + stretch_frames - 1) / stretch_frames <
               starts[slot + 1] / stretch_frames;
    }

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
};

/// Over entries.
struct MakeFrames {
    SnappedMesh mesh;
    FrameLists lists;
    float band;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (index >= lists.length()) return;
        const ListEntry entry = lists.entries[index];
        lists.frames.put(index, mesh.triangle(entry.triangle), lists.bricks.brick(entry.slot),
                         band);
    }
};

/// Distances in voxels. Those within the band are the active ones.
struct BandDistances {
    FrameLists lists;
    float band;
    float* distances;
    u8* active;

    VX_HOST_DEVICE void finish(u64 column, const float* squared) const {
        u32 bits = 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) {
            const float distance = sqrtf(squared[z]);
            if (distance >= band) continue;
            at(distances, column, z) = distance < distance_noise ? 0 : distance;
            bits |= 1U << z;
        }
        active[column] = static_cast<u8>(
            bits & column_within(lists.bricks.column_bottom(column), lists.bricks.dims));
    }

    VX_HOST_DEVICE static float& at(float* scratch, u64 column, u32 z) {
        return scratch[scratch_index(column / brick_columns, column % brick_columns, z)];
    }
};

/// Over the columns of bricks, and then those of stretches. A brick whose list has whole stretches
/// is left with its squared distances to the rest.
struct MeasureFromFrames : BandDistances {
    static constexpr bool takes_whole_warps = true;

    bool has_squares;  ///< Whether `distances` holds those of the tiny triangles, squared.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 columns = lists.bricks.count * brick_columns;
        index < columns ? measure_rest(index) : measure_stretch(index - columns);
    }

private:
    VX_HOST_DEVICE void measure_rest(u64 column) const {
        float squared[8];
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) squared[z] = has_squares ? at(distances, column, z) : HUGE_VALF;
        lists.for_each_part(
            column / brick_columns,
            [&](u32 begin, u32 end) {
                lists.frames.lower_column(begin, end, column % brick_columns, squared);
            },
            [](u32) {});
        if (!lists.has_whole_stretch(column / brick_columns)) return finish(column, squared);
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) at(distances, column, z) = squared[z];
    }

    VX_HOST_DEVICE void measure_stretch(u64 column) const {
        const auto begin = static_cast<u32>(column / brick_columns * stretch_frames);
        const u32 end = begin + stretch_frames;
        if (end > lists.length() || lists.entries[begin].slot != lists.entries[end - 1].slot)
            return;
        float squared[8];
        VX_UNROLL
        for (float& value : squared) value = HUGE_VALF;
        lists.frames.lower_column(begin, end, column % brick_columns, squared);
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) at(lists.stretches, column, z) = squared[z];
    }
};

/// Over the columns of bricks.
struct AddStretches : BandDistances {
    VX_HOST_DEVICE void operator()(u64 column) const {
        if (!lists.has_whole_stretch(column / brick_columns)) return;
        float squared[8];
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) squared[z] = at(distances, column, z);
        lists.for_each_part(
            column / brick_columns, [](u32, u32) {},
            [&](u32 stretch) {
                VX_UNROLL
                for (u32 z = 0; z < 8; ++z)
                    squared[z] =
                        least(squared[z],
                              lists.stretches[scratch_index(stretch, column % brick_columns, z)]);
            });
        finish(column, squared);
    }
};

}  // namespace voxelize
