// Distances from a tree. Each cell of 4x4x4 voxels searches it once, for the few triangles that can
// be the nearest to any of them.
#pragma once

#include "bricks/lookup.hpp"
#include "bricks/refine_steps.hpp"
#include "distance/level.hpp"
#include "distance/nearest_search.hpp"
#include "geometry/distance_frame.hpp"

namespace voxelize {

inline constexpr u32 cells_per_brick = 8;

/// Which boxes hold voxels that are near the level.
struct LevelBand {
    NearestSearch search;
    SolidMap solid;
    Level level;
    float band;
    Point dims;

    struct Survey {
        ExactNearest nearest;
        float low, high;  ///< Of the signed distance in the box.
    };

    /// Of the box that extends `half_side` units each way.
    [[nodiscard]] VX_HOST_DEVICE Survey survey(Point centre, i32 half_side) const {
        const float radius = search.radius_of(half_side);
        NearestSearch wider = search;
        wider.limit += radius;
        const ExactNearest nearest = find_nearest(wider, centre);
        const float distance = least(nearest.distance(), wider.limit);
        const float far = distance + radius;
        if (distance <= radius) return {nearest, -far, far};
        if (solid.contains(lower(centre >> 8, dims - 1))) return {nearest, -far, radius - distance};
        return {nearest, distance - radius, far};
    }

    /// For refining. Runs start from a brick, so the lowest ones matter wherever they are inside.
    VX_HOST_DEVICE bool operator()(Point centre, i32 half_side) const {
        if (band == HUGE_VALF) return true;
        const Survey box = survey(centre, half_side);
        return level.is_near(box.low, box.high, band + 0.5F) ||
               (centre.z == half_side && solid.count != 0 && box.low <= level.offset);
    }
};

struct alignas(16) Candidates {
    static constexpr u32 capacity = 126;
    static constexpr u32 too_many = capacity + 1;

    u32 count;       ///< 0 if no voxel of the cell is near the level.
    float distance;  ///< Of the cell's centre.
    u32 positions[capacity];
};

VX_HOST_DEVICE Point first_voxel_of_cell(const BrickList& bricks, u64 cell) {
    return bricks.brick(cell / cells_per_brick) * 8 + corner_of(cell % cells_per_brick) * 4;
}

/// Over cells. A triangle is left out if a point of the one nearest to the centre is nearer at all
/// eight corners, since it then is everywhere between them.
struct GatherCandidates {
    LevelBand band;
    BrickList bricks;
    bool lists_them;  ///< Not for a mesh so dense that the lists would overflow.
    Candidates* cells;

    VX_HOST_DEVICE void operator()(u64 cell) const {
        constexpr i32 half_side = 3 * half_voxel;
        const NearestSearch& search = band.search;
        const Point first = first_voxel_of_cell(bricks, cell);
        const Point centre = voxel_centre(first) + half_side;
        Candidates& own = cells[cell];
        own.count = 0;
        own.distance = HUGE_VALF;
        if (!(lower(first, bricks.dims - 1) == first)) return;
        const LevelBand::Survey box = band.survey(centre, half_side);
        own.distance = box.nearest.distance();
        if (box.nearest.best.claim == 0 || !band.level.is_near(box.low, box.high, band.band))
            return;
        own.positions[0] = box.nearest.best.position;
        own.count = lists_them ? gather(centre, half_side, search, own) : Candidates::too_many;
    }

private:
    VX_HOST_DEVICE static u32 gather(Point centre, i32 half_side, const NearestSearch& search,
                                     Candidates& own) {
        const Float3 half = search.per_unit * static_cast<float>(half_side);
        const auto corner = [&](u32 i) { return (corner_of(i) * 2 - 1).as<float>() * half; };
        const u32 nearest = own.positions[0];
        const DistanceBounds known = search.bounds(nearest, centre);
        float reach[8];
        VX_UNROLL
        for (u32 i = 0; i < 8; ++i) reach[i] = length(known.point - corner(i)) + 2 * known.slack;

        const auto may_hold_one = [&](const Range& box) {
            const Float3 low = search.offset(box.low, centre);
            const Float3 high = search.offset(box.high, centre);
            const auto squared_gaps = [&](Float3 point) {
                const Float3 gap = lower(upper(point, low), high) - point;
                return gap * gap;
            };
            const Float3 gaps[2] = {squared_gaps(half * -1.0F), squared_gaps(half)};
            bool is_near = false;
            VX_UNROLL
            for (u32 i = 0; i < 8; ++i)
                is_near |= gaps[i / 4].x + gaps[i / 2 % 2].y + gaps[i % 2].z <= reach[i] * reach[i];
            return is_near;
        };
        u32 count = 1;
        search_wanted(search.tree, may_hold_one, [&](u32 position) {
            const DistanceBounds found = search.bounds(position, centre);
            const Float3 toward = found.point * (found.high > 1e-6F ? 1 / found.high : 0);
            bool is_near = false;
            VX_UNROLL
            for (u32 i = 0; i < 8; ++i)
                is_near |= found.low - found.slack - dot(toward, corner(i)) <= reach[i];
            if (!is_near || position == nearest) return true;
            if (count < Candidates::capacity) own.positions[count] = position;
            return ++count < Candidates::too_many;
        });
        return count;
    }
};

/// Measures as a brick's list does, to the bit.
struct FrameNearest {
    float squared = HUGE_VALF;

    VX_HOST_DEVICE void add(const NearestSearch& search, u32 position, Point point) {
        const Point voxel = point >> 8;
        const Float3 within = (voxel - (voxel >> 3) * 8).as<float>();
        const DistanceFrame frame =
            distance_frame(search.tree.leaves[position].triangle, voxel >> 3);
        squared = least(squared, frame.squared_at(within));
    }

    [[nodiscard]] VX_HOST_DEVICE float distance() const { return sqrtf(squared); }
};

/// Over voxels, a cell after another: their signed values.
template <class Measure>
struct MeasureFromCandidates {
    NearestSearch search;
    Level level;
    BrickList bricks;
    const Candidates* cells;
    const u64* inside;  ///< Null with no sign.
    float* values;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 slot = index / brick_voxels;
        const Candidates& own = cells[index / 64];
        const Point voxel = first_voxel_of_cell(bricks, index / 64) +
                            Vector<u64>{index >> 4 & 3, index >> 2 & 3, index & 3}.as<i32>();
        const u32 bit = bit_in_brick(voxel);
        const float sign = inside != nullptr && is_set(inside + slot * brick_words, bit) ? -1 : 1;
        float distance = own.distance;
        Float3 gradient{0, 0, 0};
        if (own.count != 0) {
            Shortlist<Measure> list(search, voxel_centre(voxel), {});
            const u32 count = own.count == Candidates::too_many ? 1 : own.count;
            for (u32 i = 0; i < count; ++i) list.offer(own.positions[i]);
            if (own.count == Candidates::too_many) search.search(list);
            const Measure& nearest = list.finish();
            distance = nearest.distance() < distance_noise ? 0 : nearest.distance();
            if constexpr (std::is_same_v<Measure, ExactNearest>) {
                if (level.needs_gradient(sign * distance) && nearest.best.claim != 0)
                    gradient = away_from(nearest.best.position, list.point) * sign;
            }
        }
        values[scratch_index(slot, bit / 8, bit % 8)] =
            level.value(sign * distance, gradient, search.scale.as<float>());
    }

private:
    [[nodiscard]] VX_HOST_DEVICE Float3 away_from(u32 position, Point point) const {
        const Triangle triangle = search.tree.leaves[position].triangle;
        const Real3 weights = TriangleProbe(triangle, search.scale).nearest_to(point).weights;
        const auto from = [&](Point corner) { return point.as<double>() - corner.as<double>(); };
        Real3 away = (from(triangle.a) * weights.x + from(triangle.b) * weights.y +
                      from(triangle.c) * weights.z) *
                     search.scale;
        const double size = length(away);
        if (size < 1e-3) return {0, 0, 0};
        // Rounding must not tilt a face that lies along the axes, or ties would break at random.
        away = away * (0x1p20 / size);
        return (Real3{rint(away.x), rint(away.y), rint(away.z)} * 0x1p-20).as<float>();
    }
};

/// Over the columns of bricks: leaves magnitudes in place of signed values.
struct SplitValues {
    BrickList bricks;
    float band;
    float* values;
    u8* active;  ///< Null if only the sign is wanted.
    u8* inside;  ///< Null if there is none.

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 near = 0;
        u32 negative = 0;
        VX_UNROLL
        for (u32 z = 0; z < 8; ++z) {
            float& value = values[scratch_index(index / brick_columns, index % brick_columns, z)];
            negative |= bits_as<u32>(value) >> 31 << z;
            if (magnitude(value) >= band) continue;
            near |= 1U << z;
            value = magnitude(value);
        }
        const u32 within = column_within(bricks.column_bottom(index), bricks.dims);
        if (active != nullptr) active[index] = static_cast<u8>(near & within);
        if (inside != nullptr) inside[index] = static_cast<u8>(negative & within);
    }
};

/// Over a lattice of samples: how many are within the band.
struct SampleBand {
    using Tally = Sum;
    static constexpr u64 per_axis = 16;
    static constexpr u64 samples = per_axis * per_axis * per_axis;

    NearestSearch search;
    Point dims;
    float from;  ///< The band's nearest distance. Its farthest is the search's limit.
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const Vector<u64> at{index / per_axis / per_axis, index / per_axis % per_axis,
                             index % per_axis};
        const Point voxel = ((at * 2 + 1) * dims.as<u64>() / (2 * per_axis)).as<i32>();
        const float distance = find_nearest(search, voxel_centre(voxel)).distance();
        tally.total += distance >= from && distance < search.limit ? 1 : 0;
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

}  // namespace voxelize
