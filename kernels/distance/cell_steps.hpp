// Each cell of 4x4x4 voxels searches a BVH once, for the few triangles that can be the nearest to
// any of them.
#pragma once

#include "bricks/refine_steps.hpp"
#include "distance/level.hpp"
#include "distance/nearest_search.hpp"

namespace voxelize {

inline constexpr u32 cells_per_brick = 8;

/// Which boxes hold voxels that are near the level.
struct LevelBand {
    NearestSearch search;
    Accessor solid;
    Level level;
    float band;
    Point dims;

    struct Survey {
        RoughNearest nearest;
        float low, high;  ///< Of the signed distance in the box.
    };

    /// Of the box that extends `half_side` units each way. A hasty one has looser bounds.
    [[nodiscard]] VX_HOST_DEVICE Survey survey(Point centre, i32 half_side, bool is_hasty) const {
        const float radius = search.radius_of(half_side);
        const RoughNearest nearest =
            find_roughly(search, centre, search.limit + radius + 1, is_hasty ? radius / 4 : 0,
                         is_hasty ? radius + (level.is_plain() ? band : 0) : 0);
        const float near = nearest.low - radius;
        const float far = nearest.high + radius;
        if (near <= 0) return {nearest, -far, far};
        if (solid.contains(lower(centre >> 8, dims - 1))) return {nearest, -far, -near};
        return {nearest, near, far};
    }

    /// For refining. Runs start from a brick, so the lowest ones matter wherever they are inside.
    VX_HOST_DEVICE bool operator()(Point centre, i32 half_side) const {
        if (band == HUGE_VALF) return true;
        const Survey box = survey(centre, half_side, true);
        return level.is_near(box.low, box.high, band + 0.5F) ||
               (centre.z == half_side && solid.count != 0 && box.low <= level.offset);
    }
};

struct alignas(16) Candidates {
    static constexpr u32 capacity = 126;
    static constexpr u32 too_many = capacity + 1;

    u32 count;                ///< 0 if no voxel of the cell is near the level.
    float distance;           ///< Of the cell's centre.
    u32 positions[capacity];  ///< The first is the nearest to the centre, or `no_link`.
};

VX_HOST_DEVICE Point first_voxel_of_cell(const BrickList& bricks, u64 cell) {
    return bricks.brick(cell / cells_per_brick) * 8 + corner_of(cell % cells_per_brick) * 4;
}

/// Over cells. A triangle is left out if a point of the one nearest to the centre is nearer at all
/// eight corners, since it then is everywhere between them.
struct GatherCandidates {
    static constexpr i32 half_side = 3 * half_voxel;

    LevelBand band;
    BrickList bricks;
    bool lists_them;  ///< Not for a mesh so dense that the lists would overflow.
    Candidates* cells;

    VX_HOST_DEVICE void operator()(u64 cell) const {
        const Point first = first_voxel_of_cell(bricks, cell);
        const Point centre = voxel_centre(first) + half_side;
        Candidates& own = cells[cell];
        own.count = 0;
        own.distance = HUGE_VALF;
        if (!(lower(first, bricks.dims - 1) == first)) return;
        const LevelBand::Survey box = band.survey(centre, half_side, false);
        own.distance = box.nearest.high;
        if (!band.level.is_near(box.low, box.high, band.band)) return;
        own.positions[0] = box.nearest.position;
        own.count = lists_them && box.nearest.position != no_link ? gather(centre, own)
                                                                  : Candidates::too_many;
    }

private:
    VX_HOST_DEVICE u32 gather(Point centre, Candidates& own) const {
        const u32 nearest = own.positions[0];
        const RoughTriangle known = band.search.rough(nearest, centre);
        const Float3 point = known.nearest_point();
        const float slack = 2 * known.squared_slack(own.distance + 3);
        Probes<half_side> corners{band.search, centre, {}};
        VX_UNROLL
        for (u32 i = 0; i < 8; ++i) {
            const Float3 way = point - corners.offset(i);
            corners.squared_reach[i] = dot(way, way) + slack;
        }
        u32 count = 1;
        const auto consider = [&](u32 position) {
            float squared[8];
            const float error = corners.measure(position, squared);
            bool is_near = false;
            VX_UNROLL
            for (u32 i = 0; i < 8; ++i) is_near |= squared[i] - error <= corners.squared_reach[i];
            if (!is_near || position == nearest) return true;
            if (count == Candidates::capacity) return false;
            own.positions[count++] = position;
            return true;
        };
        const auto is_reached = [&](const Range& box, u32 link) {
            return corners.reaches(box, link);
        };
        return search_wanted(band.search.bvh, 4 * search_effort, is_reached, consider)
                   ? count
                   : Candidates::too_many;
    }
};

/// Over a lattice of samples: how many are within the band.
struct SampleBand {
    using Tally = Sum;
    static constexpr u64 per_axis = 24;
    static constexpr u64 samples = per_axis * per_axis * per_axis;

    NearestSearch search;
    Point dims;
    float from;  ///< The band's nearest distance. Its farthest is the search's limit.
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const Vector<u64> at{index / per_axis / per_axis, index / per_axis % per_axis,
                             index % per_axis};
        const Point voxel = ((at * 2 + 1) * dims.as<u64>() / (2 * per_axis)).as<i32>();
        const float enough = from <= 0 ? 0.999F * search.limit : from;
        const float distance =
            find_roughly(search, voxel_centre(voxel), search.limit, 0, enough).high;
        tally.total += distance > from && distance < search.limit ? 1 : 0;
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

}  // namespace voxelize
