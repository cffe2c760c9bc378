// From the distances of a narrow band to those of a surface that is offset or hollowed.
#pragma once

#include "distance/level.hpp"
#include "distance/measure_steps.hpp"
#include "distance/nearest_search.hpp"

namespace voxelize {

/// Over the columns of bricks: leaves signed values in place of distances.
struct MoveToLevel {
    /// In voxels, and more than a frame's rounding.
    static constexpr float doubt = 0x1p-11F;

    SnappedMesh mesh;
    FrameLists lists;
    Level level;
    const u8* measured;
    const u8* inside;
    float* values;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_columns;
        u32 doubtful = 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) {
            float& value = values[scratch_index(slot, index % brick_columns, z)];
            const float distance =
                ((measured[index] >> z & 1) != 0 ? value : HUGE_VALF) * sign_at(index, z);
            if (level.is_near(distance, distance, doubt)) {
                doubtful |= 1U << z;
            } else {
                value = level.value(distance, {}, {1, 1, 1});
            }
        }
        for (; doubtful != 0; doubtful &= doubtful - 1)
            settle(index, static_cast<u32>(lowest_bit(doubtful)));
    }

private:
    [[nodiscard]] VX_HOST_DEVICE float sign_at(u64 column, u32 z) const {
        return (inside[column] >> z & 1) != 0 ? -1 : 1;
    }

    /// Measures as a search of the BVH does, so that the sign is that of `solid`.
    VX_HOST_DEVICE_RARE void settle(u64 column, u32 z) const {
        const u64 slot = column / brick_columns;
        float& value = values[scratch_index(slot, column % brick_columns, z)];
        const Point voxel = lists.bricks.column_bottom(column) + Point{0, 0, static_cast<i32>(z)};
        const Float3 within = (voxel - (voxel >> 3) * 8).as<float>();
        const float reach = value + doubt;
        ExactNearest found;
        const auto measure = [&](u32 begin, u32 end) {
            for (u32 i = begin; i < end; ++i) {
                if (lists.frames.squared_at(i, within) > reach * reach) continue;
                const u32 number = lists.entries[i].triangle;
                found.add(TriangleProbe(mesh.triangle(number)), number, number,
                          voxel_centre(voxel));
            }
        };
        lists.for_each_part(slot, measure, [&](u32 stretch) {
            if (lists.stretches[scratch_index(stretch, column % brick_columns, z)] <= reach * reach)
                measure(stretch * stretch_frames, (stretch + 1) * stretch_frames);
        });
        const Triangle nearest = mesh.triangle(found.best.position);
        value = level.value_at(voxel_centre(voxel), found.distance(), sign_at(column, z), &nearest,
                               {1, 1, 1}, {1, 1, 1});
    }
};

}  // namespace voxelize
