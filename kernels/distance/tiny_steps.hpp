// Distances from the tiny triangles of a dense mesh. Each lowers the voxels that it may be the
// nearest to, which are few once others have gone before it.
#pragma once

#include "distance/frames.hpp"
#include "distance/list_steps.hpp"

namespace voxelize {

/// Over values.
struct FillSquares {
    float* squared;
    float value;

    VX_HOST_DEVICE void operator()(u64 index) const { squared[index] = value; }
};

/// Over every `stride`th triangle.
struct LowerFromTiny {
    BandContacts contacts;
    u64 stride;
    float band;
    u32* squared;  ///< The bits of floats, which are in their order.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto number = static_cast<u32>(index * stride);
        const Triangle triangle = contacts.work.mesh.triangle(number);
        if (!contacts.is_tiny(triangle) || !contacts.counts(number)) return;
        const Range box = triangle.bounds();
        const Range voxels = voxels_near(box, band) & voxels_of(contacts.work.rules.tile);
        if (voxels.empty()) return;
        for_each_point({voxels.low >> 3, voxels.high >> 3}, [&](Point brick) {
            const Range own = voxels & voxels_of(brick);
            lower_brick(triangle, box, brick, {own.low - brick * 8, own.high - brick * 8});
        });
    }

private:
    /// The box picks the voxels first, so that a warp's threads then measure theirs together.
    VX_HOST_DEVICE void lower_brick(const Triangle& triangle, const Range& box, Point brick,
                                    const Range& voxels) const {
        u32* const own = squared + scratch_index(contacts.work.map.slot_of(brick), 0, 0);
        const Float3 low = (box.low - voxel_centre(brick * 8)).as<float>() * (1.0F / voxel_units);
        const Float3 high = (box.high - voxel_centre(brick * 8)).as<float>() * (1.0F / voxel_units);
        const auto add_gap = [](float sum, i32 voxel, float from, float to) {
            const float gap = static_cast<float>(voxel) - clamped<float>(voxel, from, to);
            return fmaf(gap, gap, sum);
        };
        u64 layers[8];
        u32 picked_layers = 0;
        VX_NO_UNROLL
        for (i32 z = voxels.low.z; z <= voxels.high.z; ++z) {
            // The slack keeps every triangle that rounding could make the nearest.
            const float to_layer = add_gap(-0x1p-10F, z, low.z, high.z);
            u64 picked = 0;
            VX_NO_UNROLL
            for (i32 x = voxels.low.x; x <= voxels.high.x; ++x) {
                const float to_row = add_gap(to_layer, x, low.x, high.x);
                const Row row = Row::at(own + scratch_index(0, 8 * static_cast<u64>(x), z));
                u32 bits = 0;
                VX_UNROLL
                for (i32 y = 0; y < 8; ++y)
                    bits |= add_gap(to_row, y, low.y, high.y) < row.values[y] ? 1U << y : 0;
                picked |= u64{bits} << 8 * x;
            }
            layers[z] = picked;
            if (picked != 0) picked_layers |= 1U << z;
        }
        if (picked_layers == 0) return;

        const DistanceFrame frame = distance_frame(triangle, brick);
        i32 z = 0;
        for (u64 left = 0; left != 0 || picked_layers != 0; left &= left - 1) {
            if (left == 0) {
                z = lowest_bit(picked_layers);
                picked_layers &= picked_layers - 1;
                left = layers[z];
            }
            const i32 column = lowest_bit(left);
            const auto bits =
                bits_as<u32>(frame.squared_at(Point{column >> 3, column & 7, z}.as<float>()));
            lower_to(own + scratch_index(0, column, z), bits);
        }
    }

    /// Eight values that others are lowering, of which older ones will do.
    struct Row {
        float values[8];

        VX_HOST_DEVICE static Row at(const u32* words) {
            Row row;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled at once
#ifdef __CUDA_ARCH__
            const float4 first = __ldca(reinterpret_cast<const float4*>(words));
            const float4 last = __ldca(reinterpret_cast<const float4*>(words) + 1);
            row = {{first.x, first.y, first.z, first.w, last.x, last.y, last.z, last.w}};
#else
            for (i32 i = 0; i < 8; ++i) row.values[i] = bits_as<float>(relaxed_load(words + i));
#endif
            return row;
        }
    };

    VX_HOST_DEVICE static void lower_to(u32* word, u32 bits) {
#ifdef __CUDA_ARCH__
        if (bits < relaxed_load(word)) atomicMin(word, bits);
#else
        for (u32 seen = relaxed_load(word); bits < seen;) seen = atomic_replace(word, seen, bits);
#endif
    }
};

}  // namespace voxelize
