// The faces that lines through a suspect may cross. They are found in a BVH, unless the suspects
// are so few that listing the faces in each one's beam is quicker than building it.
#pragma once

#include "bvh/packet_traversal.hpp"
#include "geometry/brick_shift.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

struct SuspectCounts {
    u64 suspects, doubtful;
    u64 mixed;      ///< Columns, for a later step to count.
    u64 overflows;  ///< Not zero if a beam has more faces than it can list.
};

struct Beams {
    static constexpr u32 most = 256, capacity = 512;

    u32* lengths;
    u32* faces;
};

/// Over 2 to the power of `share_bits` indices for each triangle.
struct ListFacesInBeams {
    SnappedMesh mesh;
    Range hub;  ///< Every beam goes through it.
    const Range* boxes;
    u32 share_bits;
    Beams beams;
    SuspectCounts* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (counts->doubtful == 0 || counts->suspects > Beams::most) return;
        const u64 number = index >> share_bits;
        const u32 shares = 1U << share_bits;
        const Range box = mesh.triangle(number).bounds();
        const Range both = box & hub;
        const auto misses = [&](i32 axis) { return both.low[axis] > both.high[axis] ? 1 : 0; };
        if (misses(0) + misses(1) + misses(2) > 1) return;
        const auto count = static_cast<u32>(counts->suspects);
        for (u32 beam = index & (shares - 1); beam < count; beam += shares) {
            if ((box & boxes[beam]).empty()) continue;
            const u32 place = atomic_add(&beams.lengths[beam], 1U);
            if (place >= Beams::capacity)
                return static_cast<void>(atomic_or(&counts->overflows, u64{1}));
            beams.faces[beam * Beams::capacity + place] = static_cast<u32>(number);
        }
    }
};

/// Lines along an axis, within a unit of a box that is open at one end.
struct LineBundle {
    Range box;
    i32 axis;

    [[nodiscard]] VX_HOST_DEVICE bool meet(const Range& other) const {
        return !(other & box).empty();
    }

    /// Most triangles whose boxes they meet are slivers beside them.
    [[nodiscard]] VX_HOST_DEVICE bool may_cross(const Triangle& triangle) const {
        const Point across = Point{1, 1, 1} - along(axis);
        const Point middle = (box.low * across + box.high * across) >> 1;
        const Point half = with_last_axis(box.high * across - middle, axis) + 2;
        const Point a = with_last_axis(triangle.a - middle, axis);
        const Point b = with_last_axis(triangle.b - middle, axis);
        const Point c = with_last_axis(triangle.c - middle, axis);
        // Bit 0 if they may be to the left of the edge, and bit 1 if to its right.
        const auto sides = [&](Point from, Point to) {
            const i64 side = i64{from.x} * to.y - i64{from.y} * to.x;
            const i64 slack =
                magnitude(i64{to.y} - from.y) * half.x + magnitude(i64{to.x} - from.x) * half.y;
            return (side >= -slack ? 1 : 0) | (side <= slack ? 2 : 0);
        };
        return (sides(a, b) & sides(b, c) & sides(c, a)) != 0;
    }
};

struct FaceFinder {
    SnappedMesh mesh;
    BoxBvh bvh;
    Beams beams;  ///< Null if there is a BVH.

    /// Calls `visit(number, triangle)` for the faces that `lines` may cross, each in one of the
    /// sharers. False if it gave up among very many boxes, which keeps launches short.
    template <class Visit>
    VX_HOST_DEVICE bool for_each(u32 suspect, const LineBundle& lines, Sharers sharers,
                                 Visit visit) const {
        if (beams.faces == nullptr) {
            constexpr u32 effort = 32'768;
            return !share_walk(
                bvh, sharers, [&](const BoxNode& node) { return lines.meet(node.box); },
                [&](const BvhLeaf& leaf) {
                    if (lines.meet(leaf.triangle.bounds()) && lines.may_cross(leaf.triangle))
                        visit(leaf.number, leaf.triangle);
                    return false;
                },
                effort);
        }
        const u32* const faces = beams.faces + u64{suspect} * Beams::capacity;
        const u32 length = beams.lengths[suspect];
        // They are found first, so that the sharers then visit theirs together.
        for (u32 first = sharers.own; first < length; first += 32 * sharers.count) {
            u32 met = 0;
            for (u32 i = 0; i < 32 && first + i * sharers.count < length; i += 4) {
                VX_UNROLL
                for (u32 j = i; j < i + 4; ++j) {
                    const u32 place = first + j * sharers.count;
                    Fault unused{};
                    const Range box =
                        mesh.own_triangle(faces[least(place, length - 1)], unused).bounds();
                    met |= lines.meet(box) && place < length ? 1U << j : 0;
                }
            }
            for (; met != 0; met &= met - 1) {
                const u32 number = faces[first + lowest_bit(met) * sharers.count];
                visit(number, mesh.triangle(number));
            }
        }
        return true;
    }
};

}  // namespace voxelize
