// Random points on a shape and around it. Each depends on its seed and its row alone.
#pragma once

#include "geometry/hash.hpp"
#include "points/query_steps.hpp"

namespace voxelize {

/// Items with weights, from their exclusive sums.
struct Lottery {
    const u64* sums;
    u32 count;

    [[nodiscard]] VX_HOST_DEVICE u32 draw(Random& random) const {
        return static_cast<u32>(upper_bound(sums, count, random.bits() % sums[count]) - 1);
    }
};

VX_HOST_DEVICE Random random_for(u64 seed, u64 row) { return Random(mixed(seed + 1) + row); }

/// Over the leaves of the boundary, and one more.
struct WeighByArea {
    ShapeView shape;
    const std::int8_t* is_distinct;  ///< May be null.
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        counts[index] = 0;
        if (index == shape.boundary.count) return;
        const BvhLeaf leaf = shape.boundary.leaves[index];
        if (is_distinct != nullptr && leaf.number < shape.source.triangle_count &&
            is_distinct[leaf.number] == 0)
            return;
        // Rounding at random keeps the share of triangles that are too small for one count.
        const double area = length(leaf.triangle.normal().as<double>()) * 0x1p-17;
        counts[index] = static_cast<u32>(area + Random(index).shares().x);
    }
};

/// Over the mesh's corners.
struct KeyEdgeUses {
    SnappedMesh mesh;
    const std::int8_t* is_distinct;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 corner) const {
        const Triangle triangle = mesh.triangle(corner / 3);
        const Vector<Point> points{triangle.a, triangle.b, triangle.c};
        const auto own = static_cast<i32>(corner % 3);
        const bool counts = !(triangle.normal() == Vector<i64>{0, 0, 0}) &&
                            (is_distinct == nullptr || is_distinct[corner / 3] != 0);
        // An edge's key is odd.
        pairs.keys[corner] =
            counts ? EdgeUse(hash_of(points[own]), hash_of(points[(own + 1) % 3])).key : 2 * corner;
        pairs.values[corner] = static_cast<u32>(corner);
    }
};

/// An edge, from the first two of its sorted uses.
struct Hinge {
    Real3 from, to, first_normal, second_normal;

    VX_HOST_DEVICE Hinge(const SourceMesh& mesh, const u32* uses) {
        const auto end = [&](u32 use, u32 step) { return mesh.corner(use / 3, (use + step) % 3); };
        const auto normal = [&](u32 use) {
            return unit_vector(cross(end(use, 1) - end(use, 0), end(use, 2) - end(use, 0)));
        };
        from = end(uses[0], 0);
        to = end(uses[0], 1);
        first_normal = normal(uses[0]);
        const bool agrees = dot(to - from, end(uses[1], 1) - end(uses[1], 0)) < 0;
        second_normal = normal(uses[1]) * (agrees ? 1.0 : -1.0);
    }
};

/// Over the sorted uses, and one more.
struct WeighSharpEdges {
    SourceMesh mesh;
    SortedPairs uses;
    double per_unit, most_cosine;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        counts[index] = 0;
        if (index == uses.count || uses.end_of_run(index) < index + 2) return;
        const Hinge hinge(mesh, uses.values + index);
        if (dot(hinge.first_normal, hinge.second_normal) < most_cosine)
            counts[index] = static_cast<u32>(length((hinge.to - hinge.from) * per_unit));
    }
};

/// Over rows. A point with the solid on both sides is drawn again.
struct SampleBoundary {
    static constexpr u32 most_draws = 1000;

    ShapeView shape;
    Lottery lottery;
    const u32* edge_uses;  ///< Null for faces.
    bool is_clean;         ///< Whether all faces point outward, and none is buried.
    u64 seed, first_row;
    RealColumns points, normals;
    u32* has_failed;

    VX_HOST_DEVICE void operator()(u64 row) const {
        Random random = random_for(seed, first_row + row);
        // Faces that are nearer than this to each other touch.
        const double step = shape.unit * (touching_units + 1) * (1 << (shape.voxel_shift - 8));
        VX_NO_UNROLL
        for (u32 draw = 0; draw < most_draws && relaxed_load(has_failed) == 0; ++draw) {
            Real3 point{};
            Real3 normal{};
            edge_uses != nullptr ? on_edge(random, point, normal) : on_face(random, point, normal);
            u32 held = 0;
            VX_NO_UNROLL
            for (u32 side = 0; side < 2 && !is_clean && held == side; ++side)
                held += shape.contains(shape.probe(point + normal * (side == 0 ? step : -step)))
                            ? 1
                            : 0;
            if (held == 2) continue;
            points.put(row, point);
            return normals.put(row, held == 1 ? normal * -1.0 : normal);
        }
        atomic_or(has_failed, 1U);
    }

private:
    VX_HOST_DEVICE void on_face(Random& random, Real3& point, Real3& normal) const {
        const BvhLeaf leaf = shape.boundary.leaves[lottery.draw(random)];
        Real3 shares = random.shares().as<double>();
        if (shares.x + shares.y > 1) shares = Real3{1, 1, 1} - shares;
        const auto [a, b, c] = shape.corners_of(leaf);
        point = a + (b - a) * shares.x + (c - a) * shares.y;
        normal = unit_vector(cross(b - a, c - a));
        if (leaf.number < shape.source.triangle_count) return;
        // A piece lies only near the face that it was cut from.
        const Foot foot(shape, shape.own.leaves[shape.nearest(shape.own, shape.probe(point))],
                        point);
        point = foot.point;
        normal = unit_vector(foot.normal);
    }

    VX_HOST_DEVICE void on_edge(Random& random, Real3& point, Real3& normal) const {
        const Hinge hinge(shape.source, edge_uses + lottery.draw(random));
        point = hinge.from + (hinge.to - hinge.from) * double{random.shares().x};
        normal = unit_vector(hinge.first_normal + hinge.second_normal);
    }
};

/// Over rows: moves each point by a nearly normal deviate, as Irwin and Hall make one.
struct JitterPoints {
    RealColumns points;
    double even_sigma, odd_sigma;
    u64 seed;

    VX_HOST_DEVICE void operator()(u64 row) const {
        Random random = random_for(seed, row);
        Float3 total{-6, -6, -6};
        for (u32 term = 0; term < 12; ++term) total = total + random.shares();
        points.put(
            row, points.point(row) + total.as<double>() * (row % 2 == 0 ? even_sigma : odd_sigma));
    }
};

/// Over rows.
struct FillBox {
    RealColumns points;
    Real3 corner;
    Vector<Real3> sides;
    u64 seed;

    VX_HOST_DEVICE void operator()(u64 row) const {
        const Real3 shares = random_for(seed, row).shares().as<double>();
        points.put(row, corner + sides.x * shares.x + sides.y * shares.y + sides.z * shares.z);
    }
};

}  // namespace voxelize
