// Parts that share a face are snapped apart by a unit or two, and a centre may lie in the gap.
#pragma once

#include "bricks/contacts.hpp"
#include "bricks/marks.hpp"
#include "geometry/brick_shift.hpp"
#include "geometry/nearest_point.hpp"

namespace voxelize {

/// Over words: the unset voxels between two set ones. Those in other bricks are taken to be set.
struct FindPinholes {
    BrickList bricks;
    const u64* set;
    u64* pinholes;
    u64* faced;        ///< Cleared.
    u32* first_faces;  ///< By voxel. Only those of pinholes are cleared.

    VX_HOST_DEVICE void operator()(u64 word) const {
        const auto x = static_cast<u32>(word % brick_words);
        const auto own = [&](u32 at) { return set[word - x + at]; };
        const auto beyond = [](u32) { return ~u64{0}; };
        u64 found = 0;
        VX_UNROLL
        for (i32 axis = 0; axis < 3; ++axis)
            found |= word_beside(own, beyond, x, axis, -1) & word_beside(own, beyond, x, axis, 1);
        found &= ~set[word] & word_within(bricks.brick(word / brick_words) * 8, x, bricks.dims);
        pinholes[word] = found;
        faced[word] = 0;
        for (; found != 0; found &= found - 1) first_faces[64 * word + lowest_bit(found)] = 0;
    }
};

/// Over contacts, twice. The first pass notes a face that each pinhole lies just in front of, and
/// the second sets it if it lies just in front of an opposite one too.
struct ClosePinholes {
    Contacts work;
    Weights weights;
    const u64* pinholes;
    u32* first_faces;
    u64* found;  ///< The first pass gives the second its pinholes, and that adds to the solid.
    bool is_first;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const auto near = [](const Triangle& triangle) {
            const Range box = triangle.bounds();
            return Range{(box.low + (half_voxel - 1 - touching_units)) >> 8,
                         (box.high - (half_voxel - touching_units)) >> 8};
        };
        const auto with_centres = [&](const Triangle& triangle, const Range& bricks) {
            const Range voxels = near(triangle);
            return voxels.empty() ? voxels : bricks & Range{voxels.low >> 3, voxels.high >> 3};
        };
        work.for_each(
            index, with_centres, [&](u32 number, const Triangle& triangle, Point brick, u32 slot) {
                const Range own = near(triangle) & voxels_of(brick);
                u64 any = 0;
                VX_UNROLL
                for (u32 x = 0; x < brick_words; ++x) any |= pinholes[u64{slot} * brick_words + x];
                if (any == 0) return;
                const Real3 normal = outward(number, triangle);
                const double most_height = touching_units * length(normal);
                VX_NO_UNROLL
                for (i32 x = own.low.x; x <= own.high.x; ++x) {
                    u64 left = pinholes[u64{slot} * brick_words + (x & 7)];
                    if (left != 0) left &= word_in_range(brick * 8, x & 7, own);
                    for (; left != 0; left &= left - 1) {
                        const auto bit = static_cast<u32>(64 * (x & 7) + lowest_bit(left));
                        const Point centre = voxel_centre(voxel_in_brick(brick, bit));
                        const double height =
                            dot(normal, difference<i64>(centre, triangle.a).as<double>());
                        if (height >= 0 && height < most_height)
                            try_face(number, triangle, centre, u64{slot} * brick_voxels + bit);
                    }
                }
            });
    }

private:
    [[nodiscard]] VX_HOST_DEVICE Real3 outward(u32 number, const Triangle& triangle) const {
        return triangle.normal().as<double>() * weights.of(number, work.mesh.own_count());
    }

    VX_HOST_DEVICE_RARE void try_face(u32 number, Triangle triangle, Point centre,
                                      u64 place) const {
        if (TriangleProbe(triangle).nearest_to(centre).squared_distance >=
            touching_units * touching_units)
            return;
        if (is_first) {
            atomic_max(&first_faces[place], number);
        } else {
            const Real3 own = outward(number, triangle);
            const Real3 other = outward(first_faces[place], work.mesh.triangle(first_faces[place]));
            if (dot(own, other) >= -0.99 * length(own) * length(other)) return;
        }
        mark_place(found, place);
    }
};

}  // namespace voxelize
