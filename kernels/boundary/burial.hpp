// Whether points of a face are buried: by their cells if those tell, and otherwise by the faces
// that a line through each point crosses.
#pragma once

#include "boundary/beam_steps.hpp"
#include "boundary/crossing_steps.hpp"
#include "boundary/patches.hpp"

namespace voxelize {

VX_HOST_DEVICE bool are_parallel(Real3 a, Real3 b) {
    return dot(a, b) * dot(a, b) >= 0.998 * dot(a, a) * dot(b, b);
}

/// A point this near the top of its cell may be above the centres there.
inline constexpr float tie_units = 1.1F;

struct FacePlane {
    Real3 normal, point;

    VX_HOST_DEVICE explicit FacePlane(const Triangle& triangle)
        : normal(triangle.normal().as<double>()), point(triangle.a.as<double>()) {}
};

struct CellMap {
    Accessor solid;
    CellMasks masks;
    const u32* doubts;         ///< As the survey's.
    const BrickHandle* lower;  ///< As in `LowerBricks`.
    CrossingCounts crossings;

    [[nodiscard]] VX_HOST_DEVICE bool is_in_doubt(const Range& cells, Sharers sharers) const {
        if (doubts == nullptr) return true;
        u32 found = 0;
        for_each_point({cells.low >> 3, cells.high >> 3}, sharers.own, sharers.count,
                       [&](Point brick) {
                           const BrickHandle own = solid.find(brick);
                           found += is_listed(own) && doubts[own] != 0 ? 1 : 0;
                       });
        return sharers.sum(found) != 0;
    }

    [[nodiscard]] VX_HOST_DEVICE CellKind kind(BrickHandle brick, Point cell) const {
        if (!is_listed(brick)) return CellKind::exposed;
        const auto has = [&](const u64* bits) {
            return is_set(bits + u64{brick} * brick_words, bit_in_brick(cell));
        };
        return static_cast<CellKind>((has(masks.deep) ? 2 : 0) + (has(masks.doubtful) ? 1 : 0));
    }

    /// Where no lines are asked, the corners settle all doubt: a face is buried if it
    /// passes between inside ones alone. That keeps a boundary wherever the sign changes.
    [[nodiscard]] VX_HOST_DEVICE CellKind kind_for(const FacePlane& plane, BrickHandle brick,
                                                   Point cell) const {
        const CellKind own = kind(brick, cell);
        if (own != CellKind::doubtful || crossings.asks_lines(brick)) return own;
        const u32 at_sides =
            ((cell.x & 7) == 0 ? 4 : 0) | ((cell.y & 7) == 0 ? 2 : 0) | ((cell.z & 7) == 0 ? 1 : 0);
        const double height =
            dot(plane.normal, voxel_centre(cell).as<double>() - plane.point) * (1.0 / voxel_units);
        u32 inside = 0;
        u32 in_front = 0;
        u32 behind = 0;
        VX_UNROLL
        for (u32 corner = 0; corner < 8; ++corner) {
            const double side = height - dot(plane.normal, corner_of(corner).as<double>());
            const BrickHandle holder = lower[u64{brick} * 8 + (corner & at_sides)];
            inside |= solid.contains(holder, cell - corner_of(corner)) ? 1U << corner : 0;
            in_front |= side > 0 ? 1U << corner : 0;
            behind |= side < 0 ? 1U << corner : 0;
        }
        const auto crossed = [&](u32 step) {
            return ~(in_front & in_front >> step) & ~(behind & behind >> step);
        };
        const Vector<u32> starts{crossed(4) & 0x0F, crossed(2) & 0x33, crossed(1) & 0x55};
        const u32 ends = starts.x * 17 | starts.y * 5 | starts.z * 3;
        return ends != 0 && (ends & ~inside) == 0 ? CellKind::buried : CellKind::exposed;
    }
};

/// Points just within the corners of a part of a patch, in its frame.
struct Samples {
    static constexpr u32 capacity = Polygon::most_corners;
    Real3 points[capacity];
    u32 present;  ///< One bit for each.

    VX_HOST_DEVICE explicit Samples(const Polygon& part) : present((1U << part.size()) - 1) {
        const Real3 middle = part.inner_point();
        for (u32 i = 0; i < part.size(); ++i) {
            // With so few bits, a sample on an edge is found to be on it by every face there.
            const Real3 fine = part[i] * 0x1p7 + (middle - part[i]);
            points[i] = Real3{rint(fine.x), rint(fine.y), fine.z} * 0x1p-7;
        }
    }
};

struct Burial {
    CellMap cells;
    FaceFinder faces;
    FaceRules rules;

    /// The bits of the samples that are buried.
    [[nodiscard]] VX_HOST_DEVICE u32 buried(u32 suspect, const Patch& patch, const Samples& samples,
                                            Sharers sharers) const {
        CachedAccessor solid(cells.solid);
        const FacePlane plane(patch.triangle);
        u32 deep = 0;
        u32 asked = 0;
        for (u32 left = samples.present; left != 0; left &= left - 1) {
            const i32 i = lowest_bit(left);
            const Point cell = cell_of(solid, patch, samples.points[i]);
            const CellKind kind = cells.kind_for(plane, solid.brick_of(cell), cell);
            if (kind == CellKind::buried || kind == CellKind::slit) deep |= 1U << i;
            if (kind == CellKind::doubtful || kind == CellKind::slit) asked |= 1U << i;
        }
        if (asked == 0 || patch.triangle.normal() == Vector<i64>{0, 0, 0}) return deep;

        Windings windings[Samples::capacity];
        if (!count_crossings(suspect, patch, samples, asked, sharers, windings)) return deep;
        u32 found = deep;
        for (; asked != 0; asked &= asked - 1) {
            const i32 i = lowest_bit(asked);
            const i32 before = sharers.sum(windings[i].before);
            const i32 level = sharers.sum(windings[i].level);
            const bool is_buried = is_inside(before) && is_inside(before + level);
            found = is_buried ? found | 1U << i : found & ~(1U << i);
        }
        return found;
    }

private:
    /// The steps of the winding number along a line: before a sample, and at it.
    struct Windings {
        i32 before = 0, level = 0;
    };

    /// A face less than a unit from centres may be on either side of them.
    [[nodiscard]] VX_HOST_DEVICE Point cell_of(CachedAccessor& solid, const Patch& patch,
                                               Real3 point) const {
        const Point own = patch.cell_at(point);
        const Point above = patch.cell_at(point + Real3{0, 0, tie_units});
        return above == own || cells.kind(solid.brick_of(own), own) < CellKind::buried ? own
                                                                                       : above;
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_inside(i32 winding) const {
        return (rules.by_parity ? winding % 2 : winding) != 0;
    }

    /// Whether zero is on the inner side of an edge. On the edge, it is for just one of its two
    /// faces.
    VX_HOST_DEVICE static bool is_within(Real3 from, Real3 to, double facing) {
        const double side = cross(from, to).z * facing;
        return side != 0 ? side > 0 : nudge_raises(Real3{from.y - to.y, to.x - from.x, 0} * facing);
    }

    /// Each of the sharers counts some. False if the search gave up.
    VX_HOST_DEVICE bool count_crossings(u32 suspect, const Patch& patch, const Samples& samples,
                                        u32 asked, Sharers sharers, Windings* windings) const {
        Range lines{patch.snapped(samples.points[lowest_bit(asked)]), {}};
        lines.high = lines.low;
        for (u32 left = asked; left != 0; left &= left - 1) {
            const Point point = patch.snapped(samples.points[lowest_bit(left)]);
            lines = {lower(lines.low, point), upper(lines.high, point)};
        }
        const Real3 own_normal = with_last_axis(patch.triangle.normal().as<double>(), patch.axis);
        return faces.for_each(
            suspect, {patch.with_all_in_front(lines), patch.axis}, sharers,
            [&](u32 number, const Triangle& other) {
                const i32 weight = rules.by_parity ? 1 : rules.weights.of(number, ~0U);
                const Real3 normal = with_last_axis(other.normal().as<double>(), patch.axis);
                if (weight == 0 || normal.z == 0) return;
                const Vector<Real3> corners{patch.local(other.a), patch.local(other.b),
                                            patch.local(other.c)};
                const i32 step = (normal.z > 0) == (own_normal.z > 0) ? weight : -weight;
                for (u32 left = asked; left != 0; left &= left - 1) {
                    const Real3 point = samples.points[lowest_bit(left)];
                    const Real3 a = corners.x - point;
                    const Real3 b = corners.y - point;
                    const Real3 c = corners.z - point;
                    if (!is_within(a, b, normal.z) || !is_within(b, c, normal.z) ||
                        !is_within(c, a, normal.z))
                        continue;
                    Windings& line = windings[lowest_bit(left)];
                    const double height = dot(normal, a) / normal.z;
                    if (magnitude(height) <= touching_units && are_parallel(normal, own_normal)) {
                        line.level += step;
                    } else if (own_normal.z > 0 ? height >= 0 : height < 0) {
                        line.before += step;
                    }
                }
            });
    }
};

}  // namespace voxelize
