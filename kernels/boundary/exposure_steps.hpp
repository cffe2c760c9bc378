// A quick test of whether a closed mesh has anything buried, which most have not.
//
// The next centre in front of an exposed face is outside, unless another face comes between them.
#pragma once

#include "boundary/burial.hpp"

namespace voxelize {

/// A triangle and the voxels of a brick that have it within a step along an axis.
struct NextVoxels {
    Triangle triangle;
    Point brick;
    i32 axis;
    bool is_above;  ///< Whether the voxels are.

    /// Calls `visit(bit, gap)` for each, where `gap()` is its distance in units.
    template <class Visit>
    VX_HOST_DEVICE void for_each(Visit visit) const {
        const u32 extent = triangle.extent();
        if (extent > MediumWidths::max_extent) return for_each_far(*this, visit);
        if (holds_for_warp(extent <= 4 * brick_units)) return for_each_in<SmallWidths>(visit);
        for_each_in<MediumWidths>(visit);
    }

private:
    template <class Widths, class Visit>
    VX_HOST_DEVICE void for_each_in(Visit visit) const {
        using Volume = typename Widths::Volume;
        const Point origin =
            with_last_axis(voxel_centre(brick * 8), axis) + Point{0, 0, is_above ? 0 : voxel_units};
        const Lines<Widths> lines(triangle.turned(axis), origin, axis);
        const Volume step = lines.voxel_height();
        const Volume lift = step - (lines.is_raised(lines.up()) ? 1 : 0);
        lines.for_each_crossing(false, [&](i32 u, i32 v, Volume height) {
            if (height + lift < 0 || height + lift >= 8 * step) return;
            const i32 w = lines.whole_voxels(height + lift);
            visit(bit_in_brick(from_last_axis(Point{u, v, w}, axis)), [&] {
                const Volume gap = is_above ? step * w - height : height - step * (w - 1);
                return static_cast<float>(static_cast<i64>(gap * 16 / lines.up().z)) / 16;
            });
        });
    }

    template <class Visit>
    VX_HOST_DEVICE_RARE static void for_each_far(NextVoxels voxels, Visit visit) {
        voxels.for_each_in<HugeWidths>(visit);
    }
};

/// Over contacts: marks the inside voxels that are next in front of a face. Lines along its other
/// two axes would often graze it.
struct FindFacedVoxels {
    Contacts work;
    const u64* solid;
    u64* faced;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto with_lines = [](const Range& box, const Range& bricks) {
            const Point lines = ((box.high - half_voxel) >> 8) - ((box.low - half_voxel - 1) >> 8);
            const bool has_any = (lines.x != 0 ? 1 : 0) + (lines.y != 0) + (lines.z != 0) >= 2;
            return has_any ? bricks : Range{{1, 1, 1}, {0, 0, 0}};
        };
        work.for_each(index, with_lines, [&](u32, const Triangle& triangle, Point brick, u32 slot) {
            const Vector<i64> normal = triangle.normal();
            const i32 axis = largest_axis(magnitudes(normal));
            const u64 first = u64{slot} * brick_words;
            NextVoxels{triangle, brick, axis, normal[axis] > 0}.for_each(
                [inside = solid + first, own = faced + first](u32 bit, auto) {
                    if (is_set(inside, bit)) atomic_or(&own[bit / 64], u64{1} << bit % 64);
                });
        });
    }
};

/// Over bricks: their faced voxels, and the totals of those and of the ones inside twice over.
struct CountFacedVoxels {
    struct Tally {
        u64 faced, overlapped;
        VX_HOST_DEVICE void merge(const Tally& other) {
            faced += other.faced;
            overlapped += other.overlapped;
        }
    };

    const u64* faced;
    const u64* overlaps;
    u64 bricks;
    u32* counts;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 slot, Tally& tally) const {
        counts[slot] = words_of(faced, slot).count();
        if (slot == 0) counts[bricks] = 0;
        tally.merge({counts[slot], words_of(overlaps, slot).count()});
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const {
        if (tally.faced != 0) atomic_add(&total->faced, tally.faced);
        if (tally.overlapped != 0) atomic_add(&total->overlapped, tally.overlapped);
    }
};

/// The nearest face on each of a voxel's six sides that faces it, and that faces away.
struct NearestFaces {
    u64 claims[6][2];

    /// The nearer, the greater. None is zero.
    VX_HOST_DEVICE static u64 claim(float gap, u32 triangle) {
        return ~(u64{bits_as<u32>(gap)} << 32 | triangle);
    }
    VX_HOST_DEVICE static float gap(u64 claim) {
        return bits_as<float>(static_cast<u32>(~claim >> 32));
    }
};

/// Over the sides of each contact.
struct FindNearestFaces {
    Contacts work;
    Packing faced;
    NearestFaces* nearest;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto side = static_cast<i32>(index / work.count);
        work.for_each(index % work.count, [&](u32 number, const Triangle& triangle, Point brick,
                                              u32 slot) {
            if (faced.firsts[slot] == faced.firsts[slot + 1]) return;
            const Vector<i64> normal = triangle.normal();
            const bool is_above = side % 2 != 0;
            const bool faces_them = (normal[side / 2] > 0) == is_above;
            if (faces_them && largest_axis(magnitudes(normal)) != side / 2) return;
            NextVoxels{triangle, brick, side / 2, is_above}.for_each(
                [faced = faced, nearest = nearest, slot, side, faces_them, number](u32 bit,
                                                                                   auto gap) {
                    if (!faced.has(slot, bit)) return;
                    atomic_max(&nearest[faced.index(slot, bit)].claims[side][faces_them ? 1 : 0],
                               NearestFaces::claim(gap(), number));
                });
        });
    }
};

/// Over the sides of the faced voxels: those with no gap before the face.
struct CountBuriedFronts {
    using Tally = Sum;

    SnappedMesh mesh;
    const NearestFaces* nearest;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const u64 back = nearest[index / 6].claims[index % 6][0];
        const u64 front = nearest[index / 6].claims[index % 6][1];
        if (front == 0) return;
        const auto normal = [&](u64 claim) {
            return mesh.triangle(static_cast<u32>(~claim)).normal().as<double>();
        };
        const double gap = back != 0 ? NearestFaces::gap(front) - NearestFaces::gap(back) : -1;
        if (gap < 0 || (gap <= touching_units && are_parallel(normal(back), normal(front))))
            ++tally.total;
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

/// Over triangles: those with a corner well inside. It finds parts too small to meet any line.
struct CountDeepCorners {
    using Tally = Sum;

    SnappedMesh mesh;
    SolidMap solid;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const Triangle triangle = mesh.triangle(index);
        const Point lowest = (triangle.a - half_voxel) >> 8;
        const Vector<i64> normal = triangle.normal();
        // The voxel in front comes first, since it is nearly always outside.
        const u32 front = (normal.x > 0 ? 4 : 0) | (normal.y > 0 ? 2 : 0) | (normal.z > 0 ? 1 : 0);
        VX_NO_UNROLL
        for (u32 i = 0; i < 16; ++i) {
            const Point corner = corner_of(i ^ front);
            if (!solid.contains(lowest + (i < 8 ? corner : corner * 3 - 1))) return;
        }
        ++tally.total;
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

}  // namespace voxelize
