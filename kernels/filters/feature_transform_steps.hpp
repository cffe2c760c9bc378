// The nearest of some seeds to each voxel, by one sweep along each axis.
//
// Maurer et al., "A Linear Time Algorithm for Computing Exact Euclidean Distance Transforms of
// Binary Images in Arbitrary Dimensions", 2003. A window takes the place of their lower envelope,
// since the reach is short. It is exact for seeds at voxels' centres.
#pragma once

#include "contour/geometry_steps.hpp"
#include "filters/voxel_reader.hpp"
#include "geometry/nearest_weights.hpp"

namespace voxelize {

struct alignas(16) Seed {
    Point position;              ///< In `vertex_units`.
    Vector<std::int8_t> normal;  ///< Zero unless it stands for a piece of a plane.
    u8 donor;                    ///< Which corner of its cell gives the channels.
};

/// The triangles around each rough seed, as chains of their corners. Links count from 1.
struct SeedFans {
    const u32* corners;  ///< Null if there are none.
    u32* heads;
    u32* links;
};

/// Over the corners of the contour's triangles.
struct ChainRoughCorners {
    const MeshVertex* vertices;
    SeedFans fans;

    VX_HOST_DEVICE void operator()(u64 corner) const {
        const u32 vertex = fans.corners[corner];
        if (vertices[vertex].is(MeshVertex::rough))
            fans.links[corner] = atomic_exchange(&fans.heads[vertex], static_cast<u32>(corner + 1));
    }
};

/// Over the vertices of a contour.
struct SeedsOfVertices {
    Cells cells;
    const CellLoop* loops;
    const MeshVertex* vertices;
    Seed* seeds;
    u64* seed_cells;  ///< All ones for one that is left out.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const CellLoop own = loops[index];
        const Volume& volume = cells.volume;
        const Surroundings near = cells.surroundings(own.slot);
        const Point cell = voxel_in_brick(near.brick, own.bit);
        Float3 slope{0, 0, 0};
        float least_depth = HUGE_VALF;
        u32 donor = 0;
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner) {
            const float level = magnitude(near.level(cell - 1 + corner_of(corner)));
            const bool is_inside = (own.kind >> corner & 1) != 0;
            slope = slope + (corner_of(corner).as<float>() - 0.5F) * (is_inside ? -level : level);
            if (!is_inside || level >= least_depth) continue;
            least_depth = level;
            donor = corner;
        }
        slope = {slope.x / volume.sides.x, slope.y / volume.sides.y, slope.z / volume.sides.z};
        const bool is_flat = !vertices[index].is(MeshVertex::rough) && dot(slope, slope) > 0;
        const Float3 normal = is_flat ? slope * (127 / length(slope)) : Float3{0, 0, 0};
        seeds[index] = {vertices[index].position,
                        Float3{rintf(normal.x), rintf(normal.y), rintf(normal.z)}.as<std::int8_t>(),
                        static_cast<u8>(donor)};
        // Distances tell a surface from a place where the grid's border cuts the solid.
        const bool is_cut = volume.kind == GridKind::level_set && least_depth > 1 &&
                            !volume.solid.voxels.contains(Range{cell - 1, cell});
        seed_cells[index] = is_cut ? ~u64{0} : packed_point(cell);
    }
};

/// Over the columns of some bricks: the voxels of one side that have a face on the other.
struct FindBorderVoxels {
    GridView grid;
    BrickList bricks;
    bool is_inside;
    u8* border;

    VX_HOST_DEVICE void operator()(u64 column) const {
        VoxelReader reader(grid);
        const Point bottom = bricks.column_bottom(column);
        u32 bits = 0;
        for (i32 z = 0; column_within(bottom, bricks.dims) >> z != 0; ++z) {
            const Point voxel = bottom + Point{0, 0, z};
            if (is_on_side(reader, voxel) != is_inside) continue;
            bool has_other = false;
            VX_NO_UNROLL
            for (i32 side = 0; side < 6 && !has_other; ++side)
                has_other =
                    is_on_side(reader, voxel + along(side / 2) * (side % 2 * 2 - 1)) != is_inside;
            bits |= has_other ? 1U << z : 0;
        }
        border[column] = static_cast<u8>(bits);
    }

private:
    VX_HOST_DEVICE static bool is_on_side(VoxelReader& reader, Point voxel) {
        return reader.value(voxel) > 0;
    }
};

/// Over the words of a mask: a seed at the centre of each of its voxels.
struct SeedsOfVoxels {
    const BrickKey* keys;
    Packing packing;
    Seed* seeds;
    u64* seed_cells;

    VX_HOST_DEVICE void operator()(u64 word) const {
        const u64 slot = word / brick_words;
        const u32 first = 64 * (word % brick_words);
        u64 next = packing.index(slot, first);
        for (u64 left = packing.set[word]; left != 0; left &= left - 1) {
            const Point voxel = voxel_in_brick(brick_of(keys[slot]), first + lowest_bit(left));
            seeds[next] = {voxel * vertex_units + vertex_units / 2, {0, 0, 0}, 7};
            seed_cells[next++] = packed_point(voxel);
        }
    }
};

/// The nearest seed to each voxel of some bricks, from 1, or 0 if none is within reach.
struct NearestSeeds {
    BrickIndex bricks;
    const u32* nearest;
    const Seed* seeds;
    const u64* cells;
    SeedFans fans;
    Float3 sides;

    struct Found {
        float distance;  ///< In a voxel's longest side. Infinite if there is no seed.
        Point donor;
    };

    [[nodiscard]] VX_HOST_DEVICE Float3 way_to(const Seed& seed, Point voxel) const {
        return (seed.position - voxel * vertex_units - vertex_units / 2).as<float>() * sides *
               (1.0F / vertex_units);
    }

    [[nodiscard]] VX_HOST_DEVICE Found from(Point voxel) const {
        const BrickPlace place = bricks.place_of(voxel >> 3);
        const u32 number =
            place.is_listed() ? nearest[u64{place.slot} * brick_voxels + bit_in_brick(voxel)] : 0;
        if (number == 0) return {HUGE_VALF, voxel};
        const Seed seed = seeds[number - 1];
        const Point donor = unpacked_point(cells[number - 1]) - 1 + corner_of(seed.donor);
        const Float3 way = way_to(seed, voxel);
        const Float3 normal = seed.normal.as<float>();
        const float squared = dot(way, way);
        if (dot(normal, normal) == 0)
            return {sqrtf(least(squared, squared_to_fan(number - 1, way, voxel))), donor};
        // Seeds lie a voxel apart, so one stands for its plane as far as the next.
        constexpr float squared_radius = 0.7F;
        const float height = dot(way, normal) * dot(way, normal) / dot(normal, normal);
        return {sqrtf(greatest(height, squared - squared_radius)), donor};
    }

private:
    [[nodiscard]] VX_HOST_DEVICE float squared_to_fan(u32 seed, Float3 way, Point voxel) const {
        float squared = HUGE_VALF;
        for (u32 link = fans.corners != nullptr ? fans.heads[seed] : 0; link != 0;
             link = fans.links[link - 1]) {
            const u32 first = (link - 1) / 3 * 3;
            const Float3 b = way_to(seeds[fans.corners[first + link % 3]], voxel);
            const Float3 c = way_to(seeds[fans.corners[first + (link + 1) % 3]], voxel);
            const Float3 weights = nearest_weights(way, b, c);
            const Float3 nearest_way = way * weights.x + b * weights.y + c * weights.z;
            squared = least(squared, dot(nearest_way, nearest_way));
        }
        return squared;
    }
};

/// Over seeds. Of several in a cell, the last stays.
struct PlantSeeds {
    BrickIndex bricks;
    const u64* cells;
    u32* nearest;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (cells[index] == ~u64{0}) return;
        const Point voxel = lower(unpacked_point(cells[index]), bricks.voxels.high);
        const u64 slot = bricks.place_of(voxel >> 3).slot;
        atomic_max(&nearest[slot * brick_voxels + bit_in_brick(voxel)],
                   static_cast<u32>(index + 1));
    }
};

/// Over the lines of the bricks along an axis.
struct SweepSeeds {
    NearestSeeds from;
    i32 axis, layers;
    float squared_reach;
    u32* to;

    VX_HOST_DEVICE void operator()(u64 line) const {
        const u64 slot = line / brick_columns;
        const auto own = static_cast<i32>(line % brick_columns);
        // Neighbouring threads take neighbours in memory.
        const Point start = axis == 1 ? Point{own / 8, 0, own % 8}
                                      : from_last_axis(Point{own / 8, own % 8, 0}, axis);
        const Point brick = from.bricks.brick(slot);
        const u32 first_bit = bit_in_brick(start);
        const u32 stride = bit_in_brick(along(axis));
        const float side = from.sides[axis];
        float best[8];
        u32 winners[8] = {};
        VX_UNROLL
        for (float& squared : best) squared = squared_reach;
        u32 last = 0;
        VX_NO_UNROLL
        for (i32 step = -layers >> 3; step <= (7 + layers) >> 3; ++step) {
            const u64 other =
                step == 0 ? slot : from.bricks.place_of(brick + along(axis) * step).slot;
            if (other >= from.bricks.count) continue;
            VX_NO_UNROLL
            for (i32 i = 0; i <= least(7, 7 + layers - 8 * step); ++i) {
                if (8 * step + i + layers < 0) continue;
                const u32 number = from.nearest[other * brick_voxels + first_bit + stride * i];
                if (number == 0 || number == last) continue;
                last = number;
                const Float3 way =
                    with_last_axis(from.way_to(from.seeds[number - 1], brick * 8 + start), axis);
                const float across = way.x * way.x + way.y * way.y;
                VX_UNROLL
                for (i32 j = 0; j < 8; ++j) {
                    const float ahead = way.z - side * static_cast<float>(j);
                    const float squared = across + ahead * ahead;
                    winners[j] = squared < best[j] ? number : winners[j];
                    best[j] = least(best[j], squared);
                }
            }
        }
        VX_UNROLL
        for (u32 j = 0; j < 8; ++j) to[slot * brick_voxels + first_bit + stride * j] = winners[j];
    }
};

}  // namespace voxelize
