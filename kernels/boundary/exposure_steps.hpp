// A quick test of where a closed mesh has buried faces, which most have nowhere.
//
// The next centre in front of an exposed face is outside, unless another face comes between them.
#pragma once

#include "boundary/burial.hpp"

namespace voxelize {

/// Over contacts: marks the inside voxels that are next in front of a face, along the axis that it
/// faces most. Lines along the others would often graze it.
struct FindFacedVoxels {
    Contacts work;
    const u64* solid;
    u64* faced;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto with_lines = [](const Triangle& small, const Range& bricks) {
            const i32 axis = largest_axis(magnitudes(small.normal<i32, i32>()));
            return bricks & bricks_with_lines(small.bounds(), axis, 1);
        };
        work.for_each(index, with_lines, [&](u32, const Triangle& triangle, Point brick, u32 slot) {
            const u64* const inside = solid + u64{slot} * brick_words;
            u64* const own = faced + u64{slot} * brick_words;
            const u32 extent = triangle.extent();
            if (extent > MediumWidths::max_extent) return mark_huge(triangle, brick, inside, own);
            if (holds_for_warp(extent <= 4 * brick_units))
                return mark<SmallWidths>(triangle, brick, inside, own);
            mark<MediumWidths>(triangle, brick, inside, own);
        });
    }

private:
    template <class Widths>
    VX_HOST_DEVICE static void mark(const Triangle& triangle, Point brick, const u64* inside,
                                    u64* faced) {
        using Volume = typename Widths::Volume;
        const auto normal = triangle.normal<typename Widths::Coordinate, typename Widths::Area>();
        const i32 axis = largest_axis(magnitudes(normal));
        const Point origin = with_last_axis(voxel_centre(brick * 8), axis) +
                             Point{0, 0, normal[axis] > 0 ? 0 : voxel_units};
        const Lines<Widths> lines(triangle.turned(axis), origin, axis);
        const Volume lift = lines.voxel_height() - (lines.is_raised(lines.up()) ? 1 : 0);
        lines.for_each_crossing(false, [&](i32 u, i32 v, Volume height) {
            if (height + lift < 0 || height + lift >= 8 * lines.voxel_height()) return;
            const u32 bit =
                bit_in_brick(from_last_axis(Point{u, v, lines.whole_voxels(height + lift)}, axis));
            if (is_set(inside, bit)) atomic_or(&faced[bit / 64], u64{1} << bit % 64);
        });
    }

    VX_HOST_DEVICE_RARE static void mark_huge(Triangle triangle, Point brick, const u64* inside,
                                              u64* faced) {
        mark<HugeWidths>(triangle, brick, inside, faced);
    }
};

/// Over bricks, and one more.
struct CountFacedVoxels {
    const u64* faced;
    const u64* overlaps;
    u64 bricks;
    u32* counts;
    u32* doubts;

    VX_HOST_DEVICE void operator()(u64 slot) const {
        counts[slot] = slot < bricks ? words_of(faced, slot).count() : 0;
        if (slot < bricks) doubts[slot] = words_of(overlaps, slot).count();
    }
};

/// The nearest face on each of a voxel's six sides that faces it, and that faces away.
struct NearestFaces {
    u64 claims[6][2];
    u32 slot;

    /// The nearer, the greater. None is zero.
    VX_HOST_DEVICE static u64 claim(u32 sixteenths, u32 triangle) {
        return ~(u64{sixteenths} << 32 | triangle);
    }

    /// In units.
    VX_HOST_DEVICE static double gap(u64 claim) { return static_cast<u32>(~claim >> 32) / 16.0; }
};

/// Over contacts.
struct FindNearestFaces {
    Contacts work;
    Packing faced;
    NearestFaces* nearest;

    VX_HOST_DEVICE void operator()(u64 index) const {
        work.for_each(
            index, WithLines{}, [&](u32 number, const Triangle& triangle, Point brick, u32 slot) {
                if (faced.offsets[slot] == faced.offsets[slot + 1]) return;
                const Range box = triangle.bounds();
                const Range near{((box.low - half_voxel) >> 8) - 1,
                                 ((box.high - half_voxel) >> 8) + 1};
                const Range own = near & voxels_of(brick);
                VX_NO_UNROLL
                for (i32 x = own.low.x; x <= own.high.x; ++x) {
                    u64 left = faced.set[u64{slot} * brick_words + (x & 7)];
                    if (left != 0) left &= word_in_range(brick * 8, x & 7, own);
                    for (; left != 0; left &= left - 1) {
                        const auto bit = static_cast<u32>(64 * (x & 7) + lowest_bit(left));
                        NearestFaces& found = nearest[faced.index(slot, bit)];
                        atomic_max(&found.slot, slot);
                        claim_sides(number, triangle, voxel_in_brick(brick, bit), found);
                    }
                }
            });
    }

private:
    VX_HOST_DEVICE static void claim_sides(u32 number, const Triangle& triangle, Point voxel,
                                           NearestFaces& found) {
        const Vector<i64> own_normal = triangle.normal();
        VX_NO_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            if (own_normal[axis] == 0) continue;
            const i64 sign = own_normal[axis] > 0 ? 1 : -1;
            const auto local = [&](Point corner) {
                return with_last_axis(difference<i64>(corner, voxel_centre(voxel)), axis);
            };
            const auto is_raised = [&](Vector<i64> gradient) {
                return nudge_raises(from_last_axis(gradient, axis));
            };
            const auto is_within = [&](Vector<i64> from, Vector<i64> to) {
                const Vector<i64> inward = Vector<i64>{from.y - to.y, to.x - from.x, 0} * sign;
                return -inward.x * from.x - inward.y * from.y >= (is_raised(inward) ? 0 : 1);
            };
            const Vector<i64> a = local(triangle.a);
            const Vector<i64> b = local(triangle.b);
            const Vector<i64> c = local(triangle.c);
            if (!is_within(a, b) || !is_within(b, c) || !is_within(c, a)) continue;

            const Vector<i64> up = with_last_axis(own_normal, axis) * sign;
            const i128 height = dot(up.as<i128>(), a.as<i128>());
            const i128 lifted = height - (is_raised(up) ? 1 : 0);
            const i128 step = i128{up.z} * voxel_units;
            if (lifted < -step || lifted >= step) continue;
            const bool is_above = lifted < 0;
            const bool faces_it = (sign > 0) == is_above;
            if (faces_it && largest_axis(magnitudes(own_normal)) != axis) continue;
            const auto gap = static_cast<u32>(magnitude(height) * 16 / up.z);
            atomic_max(&found.claims[2 * axis + (is_above ? 1 : 0)][faces_it ? 1 : 0],
                       NearestFaces::claim(gap, number));
        }
    }
};

/// Over the sides of the faced voxels: doubts those with no gap before the face.
struct DoubtBuriedFronts {
    SnappedMesh mesh;
    const NearestFaces* nearest;
    u32* doubts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const NearestFaces& own = nearest[index / 6];
        const u64 back = own.claims[index % 6][0];
        const u64 front = own.claims[index % 6][1];
        if (front == 0) return;
        const auto normal = [&](u64 claim) {
            return mesh.triangle(static_cast<u32>(~claim)).normal().as<double>();
        };
        const double gap = back != 0 ? NearestFaces::gap(front) - NearestFaces::gap(back) : -1;
        if (gap < 0 || (gap <= touching_units && are_parallel(normal(back), normal(front))))
            atomic_or(&doubts[own.slot], 1U);
    }
};

/// Over triangles. One too narrow to be sure of meeting lines is followed along its length.
struct DoubtDeepSlivers {
    SnappedMesh mesh;
    Accessor solid;
    u32* doubts;

    /// With it, a small mesh is spread over the whole GPU.
    [[nodiscard]] VX_HOST_DEVICE u64 size() const { return mesh.own_count(); }

    VX_HOST_DEVICE void operator()(u64 index) const {
        constexpr u32 spacing = 3 * voxel_units;
        const Triangle triangle = mesh.triangle(index);
        const Float3 normal = triangle.normal().as<float>();
        const u32 extent = triangle.extent();
        if (largest(magnitudes(normal)) > 2.0F * voxel_units * static_cast<float>(extent)) return;
        const auto spans = [&](Point p, Point q) { return Triangle{p, q, q}.extent() == extent; };
        const Point from = spans(triangle.b, triangle.c) ? triangle.b : triangle.a;
        const Point to = spans(from, triangle.c) ? triangle.c : triangle.b;
        const u32 samples = least(extent / spacing + 1, 4096U);
        const Real3 step = difference<i64>(to, from).as<double>() / samples;
        // The voxel in front comes first, since it is nearly always outside.
        const u32 front = (normal.x > 0 ? 4 : 0) | (normal.y > 0 ? 2 : 0) | (normal.z > 0 ? 1 : 0);
        for (u32 i = 0; i < samples; ++i) {
            const Point point = (from.as<double>() + step * (i + 0.5)).as<i32>();
            if (!is_deep((point - half_voxel) >> 8, front)) continue;
            const BrickHandle brick = solid.find(point >> 11);
            if (is_listed(brick)) atomic_or(&doubts[brick], 1U);
        }
    }

private:
    /// Whether the corners of a cell are inside, and those of the cube three times its size.
    [[nodiscard]] VX_HOST_DEVICE bool is_deep(Point lowest, u32 first) const {
        CachedAccessor reader(solid);
        VX_NO_UNROLL
        for (u32 i = 0; i < 16; ++i) {
            const Point corner = corner_of(i ^ first);
            if (!reader.contains(lowest + (i < 8 ? corner : corner * 3 - 1))) return false;
        }
        return true;
    }
};

/// Over the 27 bricks around each.
struct SpreadDoubts {
    using Tally = RangeTally;

    Accessor solid;
    const u32* doubts;
    u32* spread;
    RangeTally* total;  ///< Counted from the solid's first brick.

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        if (doubts[index / 27] == 0) return;
        const auto place = static_cast<i32>(index % 27);
        const BrickHandle near =
            solid.find(solid.brick(index / 27) + Point{place / 9, place / 3 % 3, place % 3} - 1);
        if (!is_listed(near)) return;
        atomic_or(&spread[near], near == index / 27 ? own_doubt : nearby_doubt);
        tally.add({brick_of(solid.keys[near]), brick_of(solid.keys[near])});
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { tally.commit_to(total); }
};

}  // namespace voxelize
