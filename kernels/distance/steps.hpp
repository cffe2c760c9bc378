// Distances to the surface: from each brick's own list in a narrow band, from a tree in a wide one.
#pragma once

#include "bricks/contacts.hpp"
#include "bricks/refine_steps.hpp"
#include "geometry/distance_frame.hpp"
#include "geometry/tree.hpp"

namespace voxelize {

/// The contacts of the mesh's own triangles whose box comes within reach of a voxel centre.
template <class Visit>
VX_HOST_DEVICE void for_each_in_band(const Contacts& work, u64 index, Visit visit) {
    work.for_each(index, [&](u32 number, const Triangle& triangle, Point brick, u32 slot) {
        const Range box = triangle.bounds();
        const Point low = voxel_centre(brick * 8);
        const Float3 gap =
            upper(upper(box.low - (low + 7 * voxel_units), low - box.high), Point{0, 0, 0})
                .as<float>();
        const auto radius = static_cast<float>(work.rules.reach.radius);
        if (number < work.mesh.own_count() && dot(gap, gap) <= radius * radius)
            visit(triangle, brick, slot);
    });
}

/// Over contacts.
struct CountFrames {
    Contacts work;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        for_each_in_band(work, index,
                         [&](const Triangle&, Point, u32 slot) { atomic_add(&counts[slot], 1U); });
    }
};

/// Over contacts: fills each brick's list, counting `counts` back down.
struct ListFrames {
    Contacts work;
    const u32* starts;
    u32* counts;
    DistanceFrame* frames;

    VX_HOST_DEVICE void operator()(u64 index) const {
        for_each_in_band(work, index, [&](const Triangle& triangle, Point brick, u32 slot) {
            frames[starts[slot] + atomic_add(&counts[slot], ~0U) - 1] =
                distance_frame(triangle, brick);
        });
    }
};

/// Where a column's distances go, in voxels. Those within the band are the active ones.
struct DistanceOutput {
    BrickList bricks;
    float band;
    float* distances;
    u8* active;

    VX_HOST_DEVICE void store(u64 index, const float* squared) const {
        // Anything nearer is on the surface but for rounding.
        constexpr float noise = 1e-5F;
        u32 bits = 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) {
            const float distance = sqrtf(squared[z]);
            if (distance >= band) continue;
            distances[scratch_index(index / brick_columns, index % brick_columns, z)] =
                distance < noise ? 0 : distance;
            bits |= 1U << z;
        }
        active[index] =
            static_cast<u8>(bits & column_within(bricks.column_bottom(index), bricks.dims));
    }
};

/// Over the columns of bricks.
struct MeasureFromFrames {
    const u32* starts;
    const DistanceFrame* frames;
    DistanceOutput output;

    VX_HOST_DEVICE void operator()(u64 index) const {
        float squared[8];
        VX_UNROLL
        for (float& value : squared) value = HUGE_VALF;
        const auto x = static_cast<float>(index >> 3 & 7);
        const auto y = static_cast<float>(index & 7);
        const u32 end = starts[index / brick_columns + 1];
        for (u32 i = starts[index / brick_columns]; i < end; ++i) {
            const DistanceFrame frame = frames[i];
            frame.lower_column(x, y, squared);
        }
        output.store(index, squared);
    }
};

/// Over the columns of bricks.
struct MeasureFromTree {
    DistanceTree tree;
    DistanceOutput output;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Point bottom = output.bricks.column_bottom(index);
        const u32 wanted = column_within(bottom, output.bricks.dims);
        const double limit = (double{output.band} + 1) * voxel_units;
        float squared[8];
        u32 guess = 0;
        for (i32 z = 0; z < 8; ++z) {
            squared[z] = HUGE_VALF;
            if ((wanted >> z & 1) == 0) continue;
            const NearestTriangle found =
                tree.nearest(voxel_centre(bottom + Point{0, 0, z}), limit, guess);
            guess = found.position;
            if (found.claim != 0)
                squared[z] =
                    static_cast<float>(found.squared_distance) / (voxel_units * voxel_units);
        }
        output.store(index, squared);
    }
};

/// Where a voxel may be within a wide band.
struct NearSurface {
    DistanceTree tree;
    double band;  ///< In units.

    VX_HOST_DEVICE bool operator()(Point centre, i32 half_side) const {
        return band == HUGE_VAL || tree.nearest(centre, band + 1.7321 * half_side).claim != 0;
    }
};

/// Over values: the bits of the largest magnitude.
struct FindLargestValue {
    struct Tally {
        u32 bits;
        VX_HOST_DEVICE void merge(const Tally& other) { bits = greatest(bits, other.bits); }
    };

    const float* values;
    u32* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        tally.merge({bits_as<u32>(magnitude(values[index]))});
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_max(total, tally.bits); }
};

}  // namespace voxelize
