// Finding each set voxel's triangle, and counting the triangles that set it.
#pragma once

#include "bricks/contacts.hpp"
#include "geometry/nearest_point.hpp"
#include "shade/hit_steps.hpp"
#include "shade/materials_view.hpp"

namespace voxelize {

/// Over hits, as is the next. It sets the voxels that show in `masks`, unless that is null.
struct JudgeAlpha {
    Scenery scenery;
    BrickList bricks;
    VoxelHit* hits;
    u64* masks;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const VoxelHit hit = hits[index];
        if (!scenery.shows(hit.triangle, hit.centre(bricks))) {
            hits[index].is_unseen = 1;
        } else if (masks != nullptr) {
            atomic_or(&masks[u64{hit.slot} * brick_words + hit.bit / 64], u64{1} << hit.bit % 64);
        }
    }
};

/// Each array may be null. In `claims` an unseen triangle comes last, and in `nearest` it does not.
struct ClaimSetVoxels {
    SnappedMesh mesh;
    Real3 scale;
    BrickList bricks;
    Packing packing;
    const VoxelHit* hits;
    bool are_unseen_cut;
    u32* counts;
    u64 *claims, *nearest;

    VX_HOST_DEVICE void operator()(u64 at) const {
        const VoxelHit hit = hits[at];
        if (hit.is_unseen != 0 && are_unseen_cut) return;
        const u32 index = packing.index(hit.slot, hit.bit);
        if (counts != nullptr) atomic_add(&counts[index], 1U);
        if (claims == nullptr) return;
        const TriangleProbe probe(mesh.triangle(hit.triangle), scale);
        const u64 claim =
            claim_of(probe.nearest_to(hit.centre(bricks)).squared_distance, hit.triangle);
        // Every claim has its highest bit.
        atomic_max(&claims[index], claim & ~u64{0} >> hit.is_unseen);
        if (nearest != nullptr) atomic_max(&nearest[index], claim);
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
