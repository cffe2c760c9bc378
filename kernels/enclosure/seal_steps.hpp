// Adding what the surface seals in to a solid.
#pragma once

#include "bricks/marks.hpp"
#include "bvh/ray.hpp"
#include "enclosure/flood_fill.hpp"
#include "geometry/hash.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Rays from each brick of a sealed space vote on whether it is a cavity, whose rays all meet the
/// fronts of faces.
struct Voter {
    static constexpr u32 rays = 3;
    /// So a few rays may leak through cracks.
    static constexpr u32 fronts_per_other = 10;

    Point centre;
    u32 root;
};

/// Over bricks. Every ray counts for a cavity until it has been cast.
struct ListVoters {
    Spaces spaces;
    Point shift;  ///< In bricks, from the BVH's grid to the spaces'.
    ListView<Voter> voters;
    u32* votes;  ///< By root. As signed numbers, they are positive for a cavity.

    VX_HOST_DEVICE void operator()(u64 slot) const {
        spaces.for_each_component_of(slot, [&](u32 number, const BrickBits& component) {
            const u32 root = spaces.sets.root_of(spaces.component(slot, number));
            if (root == Spaces::outside) return;
            u32 bit = 0;
            VX_UNROLL
            for (u32 x = 0; x < brick_words; ++x) {
                if (component.words[x] != 0) bit = 64 * x + lowest_bit(component.words[x]);
            }
            voters.append(
                {voxel_centre(voxel_in_brick(spaces.bricks.brick(slot) - shift, bit)), root});
            atomic_add(&votes[root], Voter::rays);
        });
    }
};

/// Over the voters' rays. Votes only fall, so a space that has lost needs no more.
struct VoteOnSpaces {
    ListView<Voter> voters;
    BoxBvh bvh;
    const std::int8_t* weights;
    u32* votes;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return Voter::rays * *voters.length; }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto [centre, root] = voters.items[index % *voters.length];
        if (static_cast<i32>(atomic_load(&votes[root])) <= 0) return;
        Random random(hash_of(centre - bvh.leaves[0].triangle.a));
        Float3 direction{};
        for (u64 ray = 0; ray <= index / *voters.length; ++ray) direction = random.direction();
        const Ray::Hit hit = Ray(centre, direction).first_hit(bvh);
        if (!hit.is_hit() || weights[hit.triangle] != (hit.is_front ? 1 : -1))
            atomic_add(&votes[root], 0U - (Voter::fronts_per_other + 1));
    }
};

/// Over the nodes of the spaces.
struct OpenCavities {
    UnionFind sets;
    const u32* votes;

    VX_HOST_DEVICE void operator()(u64 node) const {
        if (static_cast<i32>(votes[node]) > 0) sets.join(Spaces::outside, static_cast<u32>(node));
    }
};

/// A flooded surface, on a grid that may be larger than the run's.
struct Flooded {
    BrickList bricks;
    const u64* walls;
    const u64* filled;
    const u16* runs;
    Point shift;  ///< From the run's bricks to these.

    /// A brick's slot, or else `bricks.count` and whether it lies in a run.
    struct Place {
        u64 slot;
        bool is_full;
    };

    [[nodiscard]] VX_HOST_DEVICE Place find(Point own_brick) const {
        const Point brick = own_brick + shift;
        const u64 slot = bricks.tile.contains(brick) ? bricks.at_or_below(brick) : bricks.count;
        if (slot == bricks.count) return {slot, false};
        const i32 height = brick.z - bricks.brick(slot).z;
        return height == 0 ? Place{slot, false} : Place{bricks.count, height <= runs[slot]};
    }

    [[nodiscard]] VX_HOST_DEVICE u64 sealed(Place place, i32 x) const {
        if (place.slot == bricks.count) return place.is_full ? ~u64{0} : 0;
        const u64 word = place.slot * brick_words + static_cast<u64>(x);
        return filled[word] & ~walls[word];
    }
};

/// Over the six sides of each brick, and then the brick itself.
struct FindNeighbours {
    static constexpr u32 per_brick = 7;

    BrickList bricks;
    Flooded flooded;
    Flooded::Place* places;

    VX_HOST_DEVICE static Point step_to(u32 side) {
        return side == 6 ? Point{0, 0, 0}
                         : from_last_axis(Point{0, 0, side % 2 == 0 ? -1 : 1},
                                          static_cast<i32>(side / 2));
    }

    VX_HOST_DEVICE void operator()(u64 index) const {
        places[index] = flooded.find(bricks.brick(index / per_brick) + step_to(index % per_brick));
    }
};

/// The places of `FindNeighbours`, which a voxel looks into.
struct SealedNearby {
    Flooded flooded;
    const Flooded::Place* places;

    [[nodiscard]] VX_HOST_DEVICE const Flooded::Place* around(u64 slot) const {
        return places + slot * FindNeighbours::per_brick;
    }

    /// Two bits for each side, since a tilted surface is up to two voxels thick on the inner side
    /// of its triangles.
    [[nodiscard]] VX_HOST_DEVICE u32 beside(u64 slot, Point voxel) const {
        u32 found = 0;
        for (u32 look = 0; look < 12; ++look) {
            const u32 side = look / 2;
            const Point other =
                voxel + FindNeighbours::step_to(side) * static_cast<i32>(1 + look % 2);
            const u64 word =
                flooded.sealed(around(slot)[(other >> 3) == (voxel >> 3) ? 6 : side], other.x & 7);
            found |= static_cast<u32>(word >> bit_in_brick(other) % 64 & 1) << look;
        }
        return found;
    }
};

/// Over the columns of bricks. It leaves the voxels of the surface that are near sealed ones.
struct AddSealed {
    BrickList bricks;
    SealedNearby sealed;
    u8* inside;
    u16* runs;
    u8* added;  ///< May be null.
    u8* left;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_columns;
        const Flooded& flooded = sealed.flooded;
        const Flooded::Place own = sealed.around(slot)[6];
        const Point bottom = bricks.column_bottom(index);
        const i32 x = bottom.x & 7;
        const i32 y = bottom.y & 7;
        const u32 wanted = ~u32{inside[index]} & column_within(bottom, bricks.dims);
        const u32 bits = static_cast<u32>(flooded.sealed(own, x) >> 8 * y) & wanted;
        inside[index] = static_cast<u8>(inside[index] | bits);
        if (added != nullptr) added[index] = static_cast<u8>(bits);
        if (index % brick_columns == 0 && sealed.around(slot)[5].is_full)
            runs[slot] = static_cast<u16>(bricks.gap(slot));
        if (own.slot == flooded.bricks.count) return;
        const u64 walls = flooded.walls[own.slot * brick_words + static_cast<u64>(x)];
        u32 near = 0;
        for (u32 rest = static_cast<u32>(walls >> 8 * y) & wanted; rest != 0; rest &= rest - 1) {
            const i32 z = lowest_bit(rest);
            near |= sealed.beside(slot, bottom + Point{0, 0, z}) != 0 ? 1U << z : 0;
        }
        left[index] = static_cast<u8>(near);
    }
};

/// Over the voxels that `AddSealed` left. One is sealed in if its centre sees one that is.
struct LookAtSealed {
    /// For each of up to six rays, which are at most two voxels long.
    static constexpr u32 effort = 3000;

    BrickList bricks;
    SealedNearby sealed;
    BoxBvh bvh;
    MarkedPlaces left;
    u64* inside;
    u64* added;  ///< May be null.

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return left.size(); }

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 place = left[index];
        const Point voxel = voxel_at(bricks, place);
        u32 found = sealed.beside(place / brick_voxels, voxel);
        // What hides the nearer of two hides the further.
        found &= ~((found & 0x555) << 1);
        for (; found != 0; found &= found - 1) {
            const auto look = static_cast<u32>(lowest_bit(found));
            const Ray ray(voxel_centre(voxel), FindNeighbours::step_to(look / 2).as<float>(),
                          static_cast<float>((1 + look % 2) * voxel_units));
            if (ray.is_blocked(bvh, effort)) continue;
            mark_place(inside, place);
            if (added != nullptr) mark_place(added, place);
            return;
        }
    }
};

}  // namespace voxelize
