// Adding what the surface seals in to a solid.
#pragma once

#include "geometry/ray.hpp"
#include "grid/chunk_views.hpp"

namespace voxelize {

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

/// Over the columns of bricks. A voxel of the surface is sealed in if its centre sees one that is.
struct AddSealed {
    BrickList bricks;
    Flooded flooded;
    const Flooded::Place* places;
    BoxTree tree;
    u8* inside;
    u16* runs;
    u8* added;  ///< May be null.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_columns;
        const Flooded::Place* around = places + slot * FindNeighbours::per_brick;
        const Point bottom = bricks.column_bottom(index);
        const i32 x = bottom.x & 7;
        const i32 y = bottom.y & 7;
        const u32 wanted = ~u32{inside[index]} & column_within(bottom, bricks.dims);
        u32 bits = static_cast<u32>(flooded.sealed(around[6], x) >> 8 * y) & wanted;
        if (around[6].slot != flooded.bricks.count) {
            const u64 walls = flooded.walls[around[6].slot * brick_words + static_cast<u64>(x)];
            for (u32 left = static_cast<u32>(walls >> 8 * y) & wanted; left != 0;
                 left &= left - 1) {
                if (sees_sealed(bottom + Point{0, 0, lowest_bit(left)}, around))
                    bits |= left & (0 - left);
            }
        }
        inside[index] = static_cast<u8>(inside[index] | bits);
        if (added != nullptr) added[index] = static_cast<u8>(bits);
        if (index % brick_columns == 0 && around[5].is_full)
            runs[slot] = static_cast<u16>(bricks.gap(slot));
    }

private:
    /// A tilted surface is up to two voxels thick on the inner side of its triangles.
    [[nodiscard]] VX_HOST_DEVICE bool sees_sealed(Point voxel, const Flooded::Place* around) const {
        u32 found = 0;
        for (u32 look = 0; look < 12; ++look) {
            const u32 side = look / 2;
            const Point other =
                voxel + FindNeighbours::step_to(side) * static_cast<i32>(1 + look % 2);
            const u64 word =
                flooded.sealed(around[other >> 3 == voxel >> 3 ? 6 : side], other.x & 7);
            found |= static_cast<u32>(word >> bit_in_brick(other) % 64 & 1) << look;
        }
        // What hides the nearer of two hides the further.
        for (found &= ~((found & 0x555) << 1); found != 0; found &= found - 1) {
            const auto look = static_cast<u32>(lowest_bit(found));
            const Ray ray(voxel_centre(voxel), FindNeighbours::step_to(look / 2).as<float>(),
                          static_cast<float>((1 + look % 2) * voxel_units));
            if (!ray.is_blocked(tree)) return true;
        }
        return false;
    }
};

}  // namespace voxelize
