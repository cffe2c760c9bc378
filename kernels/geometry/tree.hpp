// A bounding-box tree over triangles, and the search for the nearest one.
#pragma once

#include "geometry/nearest_point.hpp"

namespace voxelize {

/// A perfect binary tree with no pointers: the root is node 1, node i has children 2i and 2i + 1,
/// and the leaves share the triangles evenly, in order.
struct TreeShape {
    u32 triangles = 0;
    u32 depth = 0;

    [[nodiscard]] VX_HOST_DEVICE u32 leaves() const { return 1U << depth; }
    [[nodiscard]] VX_HOST_DEVICE bool is_leaf(u32 node) const { return node >= leaves(); }

    /// Where a leaf's triangles start, which is where those of the leaf before it end.
    [[nodiscard]] VX_HOST_DEVICE u32 start_of(u32 leaf) const {
        return static_cast<u32>(u64{leaf - leaves()} * triangles >> depth);
    }

    /// The next node in depth-first order that is not below this one. After the last it is 1.
    VX_HOST_DEVICE static u32 after(u32 node) { return (node + 1) >> lowest_bit(node + 1); }
};

struct NumberedTriangle {
    Triangle triangle;
    u32 number;
};

struct NearestTriangle {
    double squared_distance;  ///< In units.
    u64 claim;                ///< 0 if none was found.
    u32 position;             ///< In the tree's own order.
};

struct DistanceTree {
    TreeShape shape{};
    const Range* boxes = nullptr;
    const NumberedTriangle* triangles = nullptr;

    /// The nearest triangle within `limit` units. A good `guess` of its position saves time.
    [[nodiscard]] VX_HOST_DEVICE NearestTriangle nearest(Point point, double limit,
                                                         u32 guess = 0) const {
        NearestTriangle best{limit * limit, 0, guess};
        try_triangle(guess, point, best);
        u32 pending[32];
        u32 count = 0;
        pending[count++] = 1;
        while (count > 0) {
            const u32 node = pending[--count];
            if (is_beyond(boxes[node], point, best)) continue;
            if (shape.is_leaf(node)) {
                for (u32 i = shape.start_of(node); i < shape.start_of(node + 1); ++i) {
                    if (!is_beyond(triangles[i].triangle.bounds(), point, best))
                        try_triangle(i, point, best);
                }
                continue;
            }
            const u32 left = 2 * node;
            const u32 nearer =
                squared_gap(boxes[left], point) <= squared_gap(boxes[left + 1], point) ? left
                                                                                       : left + 1;
            pending[count++] = nearer ^ 1;
            pending[count++] = nearer;
        }
        return best;
    }

private:
    VX_HOST_DEVICE static float squared_gap(const Range& box, Point point) {
        const Float3 gap = (lower(upper(point, box.low), box.high) - point).as<float>();
        return dot(gap, gap);
    }

    /// The slack keeps every triangle that could tie.
    VX_HOST_DEVICE static bool is_beyond(const Range& box, Point point,
                                         const NearestTriangle& best) {
        return squared_gap(box, point) >
               static_cast<float>(best.squared_distance) * 1.00001F + 0.001F;
    }

    VX_HOST_DEVICE void try_triangle(u32 position, Point point, NearestTriangle& best) const {
        const NumberedTriangle& entry = triangles[position];
        const double squared = TriangleProbe(entry.triangle).nearest_to(point).squared_distance;
        if (best.claim == 0 && squared > best.squared_distance) return;
        const u64 claim = claim_of(squared, entry.number);
        if (claim > best.claim) best = {squared, claim, position};
    }
};

}  // namespace voxelize
