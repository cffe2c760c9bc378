// Finding each set voxel's triangle, and counting the triangles that set it.
#pragma once

#include "bricks/contacts.hpp"
#include "geometry/nearest_point.hpp"
#include "shade/looks_view.hpp"

namespace voxelize {

/// A sink for the surface rules, as is the next.
struct SetShowingBits {
    Scenery scenery;
    u64* masks;

    VX_HOST_DEVICE void operator()(u32 number, Point brick, u32 slot, u32 x, u64 word) const {
        const u64 showing = scenery.showing(number, brick, x, word);
        if (showing != 0) atomic_or(&masks[slot * brick_words + x], showing);
    }
};

/// What becomes of a triangle where its alpha is under the cutoff.
enum class IfUnseen : u8 { stays, comes_last, is_cut };

/// Either array may be null.
struct ClaimSetVoxels {
    Scenery scenery;
    Packing packing;
    IfUnseen if_unseen;
    u32* counts;
    u64* claims;

    VX_HOST_DEVICE_RARE void operator()(u32 number, Point brick, u32 slot, u32 x, u64 word) const {
        const u64 showing =
            if_unseen == IfUnseen::stays ? word : scenery.showing(number, brick, x, word);
        if (if_unseen == IfUnseen::is_cut) word = showing;
        const TriangleProbe probe(scenery.mesh.triangle(number), scenery.scale);
        const u32 first = packing.index(slot, 64 * x);
        const u64 set = packing.set[u64{slot} * brick_words + x];
        for (; word != 0; word &= word - 1) {
            const auto bit = static_cast<u32>(lowest_bit(word));
            const u32 index = first + count_bits(set & ((u64{1} << bit) - 1));
            if (counts != nullptr) atomic_add(&counts[index], 1U);
            if (claims == nullptr) continue;
            const Point centre = voxel_centre(voxel_in_brick(brick, 64 * x + bit));
            // Every claim has its highest bit.
            const u64 kept = ~u64{0} >> (~showing >> bit & 1);
            atomic_max(&claims[index],
                       claim_of(probe.nearest_to(centre).squared_distance, number) & kept);
        }
    }
};

/// Over contacts, in the volume modes.
struct ClaimNearVoxels {
    Contacts work;
    Packing packing;
    Real3 scale;
    i32 radius;
    u64* claims;

    VX_HOST_DEVICE void operator()(u64 index) const {
        work.for_each(index, [&](u32 number, const Triangle& triangle, Point brick, u32 slot) {
            if (number >= work.mesh.own_count()) return;
            const TriangleProbe in_voxels(triangle);
            const Range box = triangle.bounds();
            const Range near{(box.low + (half_voxel - 1 - radius)) >> 8,
                             (box.high + (radius - half_voxel)) >> 8};
            for_each_point(near & voxels_of(brick), [&](Point voxel) {
                if (!packing.has(slot, bit_in_brick(voxel))) return;
                double squared = in_voxels.nearest_to(voxel_centre(voxel)).squared_distance;
                if (static_cast<float>(squared) > static_cast<float>(radius * radius)) return;
                if (!(scale == Real3{1, 1, 1})) {
                    squared = TriangleProbe(triangle, scale)
                                  .nearest_to(voxel_centre(voxel))
                                  .squared_distance;
                }
                atomic_max(&claims[packing.index(slot, bit_in_brick(voxel))],
                           claim_of(squared, number));
            });
        });
    }
};

}  // namespace voxelize
