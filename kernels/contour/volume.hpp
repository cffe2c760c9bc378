// A result as the mesher reads it: what is inside, and how far each voxel is from the surface.
#pragma once

#include "grid/accessor.hpp"
#include "grid/kind_table.hpp"

namespace voxelize {

struct Volume {
    Accessor solid;
    const u64* active;   ///< The voxels that have values and colours.
    const u64* offsets;  ///< Where those of each word start.
    const float* values;
    const Vector<u8>* colors;
    GridKind kind;
    float per_unit;  ///< From a distance to longest sides of a voxel.
    float band;      ///< In those.
    Float3 sides;    ///< A voxel's, in those.
};

inline constexpr u32 bricks_around = 27;

/// The voxels within a brick of one. Those beyond the grid are outside.
struct Surroundings {
    const Volume& volume;
    const BrickHandle* around;
    Point brick;

    static constexpr u64 inactive = ~u64{0};

    [[nodiscard]] VX_HOST_DEVICE BrickHandle handle(Point step) const {
        return around[(step.x * 3 + step.y) * 3 + step.z + 13];
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_inside(Point voxel) const {
        const u32 bit = bit_in_brick(voxel);
        return volume.solid.voxels.contains(voxel) &&
               (volume.solid.words(handle((voxel >> 3) - brick))(bit / 64) >> bit % 64 & 1) != 0;
    }

    /// Where its value and colour are.
    [[nodiscard]] VX_HOST_DEVICE u64 index_of(Point voxel) const {
        const BrickHandle own = handle((voxel >> 3) - brick);
        if (!is_listed(own)) return inactive;
        const u32 bit = bit_in_brick(voxel);
        const u64 word = u64{own} * brick_words + bit / 64;
        const u64 up_to = volume.active[word] << (63 - bit % 64);
        return up_to >> 63 != 0 ? volume.offsets[word] + count_bits(up_to) - 1 : inactive;
    }

    /// Its magnitude is what counts: it is 0 on the surface.
    [[nodiscard]] VX_HOST_DEVICE float level(Point voxel) const {
        if (volume.kind == GridKind::occupancy) return 0.5F;
        const u64 index = index_of(voxel);
        if (volume.kind == GridKind::fraction)
            return index != inactive ? 0.5F - volume.values[index] : 0.5F;
        if (index == inactive) return is_inside(voxel) ? -volume.band : volume.band;
        return volume.values[index] * volume.per_unit;
    }

    /// The same for the six distances from `first` up along z, which share their words.
    VX_HOST_DEVICE void six_levels(Point first, float* levels) const {
        const u32 bit = bit_in_brick(first) & ~7U;
        const i32 lowest = first.z & 7;
        u32 active = 0;
        u32 inside = 0;
        const float* starts[2] = {};
        VX_UNROLL
        for (i32 above = 0; above < 2; ++above) {
            if (above != 0 && lowest <= 2) break;
            const BrickHandle own = handle((first >> 3) - brick + Point{0, 0, above});
            inside |= static_cast<u32>(volume.solid.words(own)(bit / 64) >> bit % 64 & 0xFF)
                      << 8 * above;
            if (!is_listed(own)) continue;
            const u64 word = u64{own} * brick_words + bit / 64;
            const u64 bits = volume.active[word];
            active |= static_cast<u32>(bits >> bit % 64 & 0xFF) << 8 * above;
            const u64 before = (u64{1} << (bit % 64 + (above == 0 ? lowest : 0))) - 1;
            starts[above] = volume.values + volume.offsets[word] + count_bits(bits & before);
        }
        active >>= lowest;
        inside >>= lowest;
        const Range& grid = volume.solid.voxels;
        if (!grid.contains(Range{first, first + Point{0, 0, 5}})) {
            VX_NO_UNROLL
            for (i32 i = 0; i < 6; ++i)
                inside &= ~(grid.contains(first + Point{0, 0, i}) ? 0 : 1U << i);
        }
        const float* next = starts[0];
        VX_UNROLL
        for (i32 i = 0; i < 6; ++i) {
            if (lowest + i == 8) next = starts[1];
            levels[i] = (active >> i & 1) != 0   ? *next++ * volume.per_unit
                        : (inside >> i & 1) != 0 ? -volume.band
                                                 : volume.band;
        }
    }

    /// For word `x` of the brick's cells, whether each of their eight corners is inside. A cell
    /// belongs to its highest corner.
    VX_HOST_DEVICE void corner_words(u32 x, u64* corners) const {
        VX_UNROLL
        for (u32 side = 0; side < 2; ++side) {
            const i32 layer = static_cast<i32>(x + side) - 1;
            const auto word = [&](i32 y, i32 z) {
                const Point step{layer >> 3, y, z};
                const auto own = static_cast<u32>(layer & 7);
                const BrickHandle found = handle(step);
                const u64 bits = volume.solid.words(found)(own);
                if (bits == 0) return bits;
                return bits & word_within((brick + step) * 8, own, volume.solid.voxels.size());
            };
            const u64 high = word(0, 0);
            const u64 below = word(0, -1);
            const u64 before = from_before(high, word(-1, 0), 1);
            u64* own = corners + u64{4} * side;
            own[0] = from_before(before, from_before(below, word(-1, -1), 1), 2);
            own[1] = before;
            own[2] = from_before(high, below, 2);
            own[3] = high;
        }
    }
};

}  // namespace voxelize
