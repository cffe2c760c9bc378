// The visible side: where a voxel has triangles of several layers, which one shows.
//
// The nearest triangle holds the voxel, and one of another layer may take it. A first pass only
// notes who vies, so that rays are cast from those alone, and a smooth mesh needs none.
#pragma once

#include "grid/chunk_views.hpp"
#include "shade/hit_steps.hpp"
#include "shade/materials_view.hpp"
#include "shade/occlusion.hpp"

namespace voxelize {

/// How a rival lies to the holder, at their points nearest to a voxel's centre. Lengths are in
/// voxels, and are not snapped, since a decal may be very close to its wall.
struct Layering {
    float alignment;  ///< The cosine between their normals.
    float height;     ///< Over the holder's front.
    float depth;      ///< Of the holder, under the rival's front.
    float aside;

    [[nodiscard]] VX_HOST_DEVICE bool is_another_layer() const {
        return alignment < 0.5F || (is_apart() && (height > 0) == (depth > 0));
    }
    [[nodiscard]] VX_HOST_DEVICE bool is_apart() const {
        return least(magnitude(height), magnitude(depth)) > 5e-4F;
    }
    [[nodiscard]] VX_HOST_DEVICE bool is_stacked() const {
        return magnitude(alignment) >= 0.5F && is_apart() && aside < magnitude(height) / 2 + 0.01F;
    }
    [[nodiscard]] VX_HOST_DEVICE bool is_twin() const {
        return alignment < -0.99F && magnitude(height) < 0.02F;
    }
};

/// With `shares_voxel`, both pass through the voxel, so one in far better view wins too.
VX_HOST_DEVICE bool is_beaten(FaceVisibility holder, FaceVisibility rival, const Layering& lie,
                              bool shares_voxel) {
    if (rival.most() == 0)
        return holder.most() == 0 && lie.is_stacked() && lie.alignment > 0 && lie.height > 0;
    if (holder.most() == 0) return true;
    if (magnitude(lie.alignment) < 0.5F) return false;
    const bool faces_out_alone = holder.front == 0 && 2 * rival.front >= holder.back;
    if (lie.is_twin()) return faces_out_alone || rival.front > 2 * holder.front + 1;

    const bool is_on_seen_side = (lie.height > 0) == (2 * holder.front >= holder.back);
    const u32 beyond = (lie.alignment > 0) == (lie.height > 0) ? rival.front : rival.back;
    if (lie.is_stacked() && is_on_seen_side && beyond > 0) return true;
    // The walls of a crevice face each other, and neither hides the other.
    const bool is_crevice = lie.alignment < 0 && lie.height > 0 && rival.front >= rival.back;
    return shares_voxel && (faces_out_alone || (!is_crevice && rival.most() >= 3 * holder.most()));
}

struct Contest {
    Scenery scenery;
    Packing packing;
    const u64* claims;
    FaceVisibilities visibilities;
    u64* takeovers;  ///< Null in the first pass. They are coded as claims are.

    /// Most triangles that share a voxel are neighbours on a smooth surface.
    VX_HOST_DEVICE static bool are_neighbours(const Triangle& one, const Triangle& other) {
        const auto is_corner = [&](Point at) {
            return at == other.a || at == other.b || at == other.c;
        };
        if (!is_corner(one.a) && !is_corner(one.b) && !is_corner(one.c)) return false;
        const auto across = [](const Triangle& its) {
            return cross(between(its.a, its.b) * 0x1p-8F, between(its.a, its.c) * 0x1p-8F);
        };
        const Float3 first = across(one);
        const Float3 second = across(other);
        return dot(first, second) >= 0.5F * length(first) * length(second);
    }

    /// False if the second pass can leave them out.
    VX_HOST_DEVICE bool meet(u32 rival, u32 holder, Point centre, u32 index,
                             bool shares_voxel) const {
        const bool are_both_wanted =
            visibilities.is_wanted(rival) && visibilities.is_wanted(holder);
        if (are_both_wanted == (takeovers == nullptr)) return true;
        if (are_neighbours(scenery.mesh.triangle(rival), scenery.mesh.triangle(holder)))
            return false;
        Layering lie{};
        if (!measure(rival, holder, centre, lie) || !lie.is_another_layer()) return false;
        if (takeovers == nullptr) {
            visibilities.ask_for(rival);
            visibilities.ask_for(holder);
        } else {
            settle(rival, holder, centre, lie, shares_voxel, takeovers[index]);
        }
        return true;
    }

private:
    VX_HOST_DEVICE void settle(u32 rival, u32 holder, Point centre, const Layering& lie,
                               bool shares_voxel, u64& takeover) const {
        const FaceVisibility own = FaceVisibility::of(visibilities.words[rival]);
        if (!is_beaten(FaceVisibility::of(visibilities.words[holder]), own, lie, shares_voxel))
            return;
        // Of several, the outermost wins, then one that faces out, then the nearest.
        const auto rise = static_cast<u32>(
            lie.is_stacked() ? least(magnitude(lie.height) * 1024, 2046.0F) + 1 : 0);
        const double squared = TriangleProbe(scenery.mesh.triangle(rival), scenery.scale)
                                   .nearest_to(centre)
                                   .squared_distance;
        const u32 rank = rise << 20 | (own.front >= own.back ? 1U << 19 : 0) |
                         ~bits_as<u32>(static_cast<float>(squared + 1)) << 1 >> 13;
        atomic_max(&takeover, u64{rank} << 32 | ~rival);
    }

    /// False if either has no area.
    VX_HOST_DEVICE bool measure(u32 rival, u32 holder, Point centre, Layering& lie) const {
        const Spot own = scenery.spot(rival, centre);
        const Spot held = scenery.spot(holder, centre);
        const auto along = [](const Spot& spot) {
            return spot.ab * spot.weights.y + spot.ac * spot.weights.z;
        };
        const SourceMesh& mesh = scenery.mesh.source;
        const Real3 gap = (mesh.corner(rival, 0) - mesh.corner(holder, 0)) * scenery.per_voxel +
                          along(own) - along(held);
        const Float3 step = (gap * scenery.scale).as<float>();
        const auto across = [&](const Spot& spot) {
            return cross(spot.ab * scenery.scale, spot.ac * scenery.scale).as<float>();
        };
        const Float3 own_across = across(own);
        const Float3 held_across = across(held);
        const bool have_area = length(own_across) > 0 && length(held_across) > 0;
        if (!have_area) return false;
        const Float3 normal = own_across / length(own_across);
        const Float3 up = held_across / length(held_across);
        lie = {dot(normal, up), dot(step, up), dot(step, normal), length(cross(step, up))};
        return true;
    }
};

/// Over hits, in the surface modes. A triangle vies only where it shows.
struct ContestSetVoxels {
    Contest contest;
    BrickList bricks;
    VoxelHit* hits;

    VX_HOST_DEVICE void operator()(u64 at) const {
        const VoxelHit hit = hits[at];
        const bool is_first_pass = contest.takeovers == nullptr;
        if (hit.is_unseen != 0 || (!is_first_pass && hit.may_vie == 0)) return;
        const u32 index = contest.packing.index(hit.slot, hit.bit);
        const u32 holder = claimant(contest.claims[index]);
        if (holder == hit.triangle) return;
        if (contest.meet(hit.triangle, holder, hit.centre(bricks), index, true) && is_first_pass)
            hits[at].may_vie = 1;
    }
};

/// Over the columns of bricks, in the other modes. The rivals are the triangles that come within
/// half a voxel of the holder's nearest point.
struct ContestNearVoxels {
    Contest contest;
    BrickList bricks;
    BoxBvh bvh;

    VX_HOST_DEVICE void operator()(u64 column) const {
        const Packing& packing = contest.packing;
        const u64 slot = column / brick_columns;
        const u32 first = packing.offsets[slot];
        for (u32 rank = column % brick_columns; first + rank < packing.offsets[slot + 1];
             rank += brick_columns) {
            if (contest.claims[first + rank] == 0) continue;
            const u32 holder = claimant(contest.claims[first + rank]);
            if (contest.takeovers != nullptr && contest.visibilities.words[holder] == 0) continue;
            const u32 bit = bit_of_rank(packing.set + slot * brick_words, rank);
            visit(holder, voxel_centre(voxel_in_brick(bricks.brick(slot), bit)), first + rank);
        }
    }

private:
    VX_HOST_DEVICE_RARE void meet(u32 rival, u32 holder, Point centre, u32 index) const {
        contest.meet(rival, holder, centre, index, false);
    }

    VX_HOST_DEVICE void visit(u32 holder, Point centre, u32 index) const {
        const Triangle held = contest.scenery.mesh.triangle(holder);
        const Real3 weights = TriangleProbe(held, contest.scenery.scale).nearest_to(centre).weights;
        const Point at = (held.a.as<double>() * weights.x + held.b.as<double>() * weights.y +
                          held.c.as<double>() * weights.z)
                             .as<i32>();
        constexpr float reach = half_voxel * half_voxel;
        bvh.walk([&](const BoxNode& node) { return squared_gap(node.box, at) <= reach; },
                 [&](const BvhLeaf& leaf) {
                     if (leaf.number != holder &&
                         squared_gap(leaf.triangle.bounds(), at) <= reach &&
                         !Contest::are_neighbours(leaf.triangle, held) &&
                         TriangleProbe(leaf.triangle).nearest_to(at).squared_distance <= reach) {
                         meet(leaf.number, holder, centre, index);
                     }
                     return false;
                 });
    }
};

}  // namespace voxelize
