// Point queries. They are taken in Morton order, so that a warp's threads walk a BVH alike.
#pragma once

#include "points/columns.hpp"
#include "points/shape_view.hpp"

namespace voxelize {

/// Over points.
struct KeyPoints {
    RealColumns points;
    Real3 origin;
    double per_cell;
    PairArrays pairs;

    static constexpr i32 levels = 8;

    VX_HOST_DEVICE void operator()(u64 row) const {
        const Real3 point = points.point(row);
        constexpr double last = (1 << levels) - 1;
        const Real3 at = is_finite(point) ? (point - origin) * per_cell : Real3{0, 0, 0};
        const Vector<u32> cell =
            lower(upper(at, Real3{0, 0, 0}), Real3{last, last, last}).as<u32>();
        u32 key = 0;
        VX_UNROLL
        for (i32 level = levels - 1; level >= 0; --level)
            key = key << 3 | (cell.x >> level & 1) << 2 | (cell.y >> level & 1) << 1 |
                  (cell.z >> level & 1);
        pairs.keys[row] = key;
        pairs.values[row] = static_cast<u32>(row);
    }
};

struct QueryPoints {
    RealColumns points;
    const u32* order;  ///< Null if they are few.

    [[nodiscard]] VX_HOST_DEVICE u64 row(u64 index) const {
        return order != nullptr ? order[index] : index;
    }
};

/// Over points.
struct TestPoints {
    ShapeView shape;
    QueryPoints query;
    u8* inside;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 row = query.row(index);
        const Real3 point = query.points.point(row);
        inside[row] = is_finite(point) && shape.contains(shape.probe(point)) ? 1 : 0;
    }
};

/// Over points. Apart from `FinishNearest`, its loop has no double and few registers.
struct FindNearest {
    ShapeView shape;
    BoxBvh bvh;
    QueryPoints query;
    u32* leaves;  ///< By row.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 row = query.row(index);
        const Real3 point = query.points.point(row);
        leaves[row] = is_finite(point) ? shape.nearest(bvh, shape.probe(point)) : no_link;
    }
};

struct NearestOutputs {
    RealColumns distances, gradients, nearest, barycentric;
    i32* faces;
    bool is_mirrored = false;  ///< So the caller has the last two corners the other way round.
};

/// The point of a triangle that is nearest to another, in the world.
struct Foot {
    Real3 point, weights, normal;

    VX_HOST_DEVICE Foot(const ShapeView& shape, const BvhLeaf& leaf, Real3 from) {
        const auto [a, b, c] = shape.corners_of(leaf);
        normal = cross((b - a) * shape.per_unit, (c - a) * shape.per_unit);
        // From much farther, its corners would round to one.
        const double farthest = 0x1p50 * shape.unit;
        if (largest(magnitudes(from - a)) > farthest) from = a + unit_vector(from - a) * farthest;
        const auto local = [&](Real3 corner) { return (corner - from) * shape.per_unit; };
        weights = nearest_on_triangle(local(a), local(b), local(c), normal).weights;
        point = a + (b - a) * weights.y + (c - a) * weights.z;
    }
};

/// Over rows.
struct FinishNearest {
    ShapeView shape;
    BoxBvh bvh;
    RealColumns points;
    const u32* leaves;
    const u8* inside;          ///< Null if distances have no sign.
    const std::int8_t* turns;  ///< Negative for each face that points inward. May be null.
    NearestOutputs out;

    VX_HOST_DEVICE void operator()(u64 row) const {
        if (leaves[row] == no_link) {
            const Real3 nan = not_a_point();
            return put(row, nan.x, nan, nan, nan, -1);
        }
        const BvhLeaf leaf = bvh.leaves[leaves[row]];
        const Real3 point = points.point(row);
        const Foot foot(shape, leaf, point);
        const double distance = scaled_length(point - foot.point);
        const double sign = inside != nullptr && inside[row] != 0 ? -1 : 1;
        const bool is_turned =
            turns != nullptr && leaf.number < shape.source.triangle_count && turns[leaf.number] < 0;
        const Real3 gradient = distance > shape.unit / 16
                                   ? (point - foot.point) / (sign * distance)
                                   : unit_vector(foot.normal) * (is_turned ? -1.0 : 1.0);
        put(row, sign * distance, gradient, foot.point, foot.weights,
            static_cast<i32>(leaf.number));
    }

private:
    VX_HOST_DEVICE void put(u64 row, double distance, Real3 gradient, Real3 nearest, Real3 weights,
                            i32 face) const {
        out.distances.put(row, distance);
        out.gradients.put(row, gradient);
        out.nearest.put(row, nearest);
        out.barycentric.put(row,
                            out.is_mirrored ? Real3{weights.x, weights.z, weights.y} : weights);
        if (out.faces != nullptr) out.faces[row] = face;
    }
};

/// Over a boundary's triangles, and takes those that it added to a finer lattice.
struct RefineBoundary {
    SnappedMesh coarse;
    const std::int8_t* kept;  ///< Null if all are.
    i32 scale;
    Triangle* added;
    std::int8_t* weights;
    u64* total;

    using Tally = Sum;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const bool is_own = index < coarse.own_count();
        weights[index] = !is_own || kept == nullptr || kept[index] != 0 ? 1 : 0;
        tally.total += weights[index];
        if (is_own) return;
        const auto [a, b, c] = coarse.triangle(index);
        added[index - coarse.own_count()] = {a * scale, b * scale, c * scale};
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

}  // namespace voxelize
