// Adding what the surface seals in to a solid.
#pragma once

#include "bricks/marks.hpp"
#include "bvh/ray.hpp"
#include "enclosure/flood_fill.hpp"
#include "geometry/brick_shift.hpp"
#include "geometry/hash.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Rays from each brick of a sealed space vote on whether it is a cavity, whose rays all meet the
/// fronts of faces.
struct Voter {
    /// Each casts one. A few may all meet fronts by chance, so those of a space that has won by
    /// less than this then cast so many each.
    static constexpr u32 sure_votes = 48;
    /// So a few rays may leak through cracks.
    static constexpr u32 fronts_per_other = 10;

    Point centre;
    u32 root;
};

/// Over components. Every ray counts for a cavity until it has been cast.
struct ListVoters {
    Spaces spaces;
    Point shift;  ///< In bricks, from the BVH's grid to the spaces'.
    ListView<Voter> voters;
    u32 rays;
    u32* votes;          ///< By root. As signed numbers, they are positive for a cavity.
    const u32* earlier;  ///< Those of the first ballot, in the second.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u32 root = spaces.sets.root_of(spaces.node_of(index));
        if (root == Spaces::outside) return;
        // As an unsigned number, a lost ballot is a large one.
        if (earlier != nullptr && (earlier[root] == 0 || earlier[root] >= Voter::sure_votes))
            return atomic_max(&votes[root], earlier[root]);
        const BrickBits& component = spaces.components[index];
        u32 bit = 0;
        VX_UNROLL
        for (u32 x = 0; x < brick_words; ++x) {
            if (component.words[x] != 0) bit = 64 * x + lowest_bit(component.words[x]);
        }
        const Point brick = spaces.bricks.brick(spaces.owners[index]) - shift;
        voters.append({voxel_centre(voxel_in_brick(brick, bit)), root});
        atomic_add(&votes[root], rays);
    }
};

/// Over the voters' rays. Votes only fall, so a space that has lost needs no more.
struct VoteOnSpaces {
    ListView<Voter> voters;
    u32 rays;
    BoxBvh bvh;
    const std::int8_t* weights;
    u32* votes;

    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return rays * *voters.length; }

    VX_HOST_DEVICE void operator()(u64 index, Sharers sharers = {}) const {
        const auto [centre, root] = voters.items[index % *voters.length];
        if (sharers.any(static_cast<i32>(atomic_load(&votes[root])) <= 0)) return;
        Random random(hash_of(centre - bvh.leaves[0].triangle.a) + rays + index / *voters.length);
        const Ray::Hit hit = Ray(centre, random.direction()).first_hit(bvh, sharers);
        if (sharers.leads() && (!hit.is_hit() || weights[hit.triangle] != (hit.is_front ? 1 : -1)))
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

    [[nodiscard]] VX_HOST_DEVICE u64 sealed(Place place, u32 x) const {
        if (place.slot == bricks.count) return place.is_full ? ~u64{0} : 0;
        const u64 word = place.slot * brick_words + x;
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

    /// Two for each side, since a tilted surface is up to two voxels thick on the inner side of its
    /// triangles.
    static constexpr u32 looks = 12;

    /// The voxels of word `x` from which that look ends at a sealed one.
    [[nodiscard]] VX_HOST_DEVICE u64 seen(u64 slot, u32 x, u32 look) const {
        const auto axis = static_cast<i32>(look / 4);
        const i32 step = (look & 2) == 0 ? -1 : 1;
        const auto own = [&](u32 at) { return flooded.sealed(around(slot)[6], at); };
        const auto next = [&](u32 at) { return flooded.sealed(around(slot)[look / 2], at); };
        const auto own_moved = [&](u32 at) { return word_beside(own, next, at, axis, step); };
        const auto next_moved = [&](u32 at) { return word_beside(next, next, at, axis, step); };
        return look % 2 == 0 ? own_moved(x) : word_beside(own_moved, next_moved, x, axis, step);
    }
};

/// Over words. It leaves the voxels of the surface that are near sealed ones.
struct AddSealed {
    BrickList bricks;
    SealedNearby sealed;
    u64* inside;
    u16* runs;
    u64* added;  ///< May be null.
    u64* left;

    VX_HOST_DEVICE void operator()(u64 word) const {
        const u64 slot = word / brick_words;
        const auto x = static_cast<u32>(word % brick_words);
        const Flooded& flooded = sealed.flooded;
        const Flooded::Place own = sealed.around(slot)[6];
        const u64 wanted = ~inside[word] & word_within(bricks.brick(slot) * 8, x, bricks.dims);
        const u64 bits = flooded.sealed(own, x) & wanted;
        inside[word] |= bits;
        if (added != nullptr) added[word] = bits;
        if (x == 0 && sealed.around(slot)[5].is_full)
            runs[slot] = static_cast<u16>(bricks.gap(slot));
        if (own.slot == flooded.bricks.count) return;
        u64 near = 0;
        VX_UNROLL
        for (u32 look = 0; look < SealedNearby::looks; ++look) near |= sealed.seen(slot, x, look);
        left[word] = near & wanted & flooded.walls[own.slot * brick_words + x];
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
        u32 found = 0;
        VX_UNROLL
        for (u32 look = 0; look < SealedNearby::looks; ++look)
            found |= static_cast<u32>(
                         sealed.seen(place / brick_voxels, voxel.x & 7, look) >> place % 64 & 1)
                     << look;
        // What hides the nearer of two hides the further.
        found &= ~((found & 0x555) << 1);
        for (; found != 0; found &= found - 1) {
            const auto look = static_cast<u32>(lowest_bit(found));
            const Ray ray(voxel_centre(voxel), FindNeighbours::step_to(look / 2).as<float>(),
                          static_cast<float>((1 + look % 2) * voxel_units));
            if (ray.is_blocked(bvh, {}, effort)) continue;
            mark_place(inside, place);
            if (added != nullptr) mark_place(added, place);
            return;
        }
    }
};

}  // namespace voxelize
