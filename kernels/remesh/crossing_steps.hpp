// Finding the triangles of a mesh that pass through one another.
#pragma once

#include "bvh/bvh.hpp"
#include "remesh/half_edges.hpp"

namespace voxelize {

/// Exact for points within 128 voxels of one another.
VX_HOST_DEVICE i32 orientation(Point a, Point b, Point c, Point d) {
    const double volume =
        dot(Triangle{a, b, c}.normal<i32, i64>().as<double>(), (d - a).as<double>());
    return volume > 0 ? 1 : volume < 0 ? -1 : 0;
}

/// Whether an edge of the first passes through the second. One that ends in its plane does not.
VX_HOST_DEVICE bool has_edge_through(const Triangle& first, const Triangle& second) {
    const auto side = [&](Point point) { return orientation(second.a, second.b, second.c, point); };
    const auto pierces = [&](Point from, Point to) {
        const Point turns{orientation(from, to, second.a, second.b),
                          orientation(from, to, second.b, second.c),
                          orientation(from, to, second.c, second.a)};
        return largest(turns) <= 0 || (turns.x >= 0 && turns.y >= 0 && turns.z >= 0);
    };
    const Point sides{side(first.a), side(first.b), side(first.c)};
    return (sides.x * sides.y < 0 && pierces(first.a, first.b)) ||
           (sides.y * sides.z < 0 && pierces(first.b, first.c)) ||
           (sides.z * sides.x < 0 && pierces(first.c, first.a));
}

struct TestedTriangle {
    u32 number;
    bool has_moved;
};

/// The triangles that have a vertex with one of the flags, but for those that are left out.
struct TrianglesToTest {
    using Item = TestedTriangle;

    const MeshVertex* vertices;
    const Vector<u32>* triangles;
    const Vector<u32>* mirrors;  ///< As `FindMirrors` gives them. Copies are left out. May be null.
    u8 flags;                    ///< 0 for all.

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        const Vector<u32> own = triangles[index];
        const u32 found = vertices[own.x].flags | vertices[own.y].flags | vertices[own.z].flags;
        if ((flags != 0 && (found & flags) == 0) ||
            (mirrors != nullptr && mirrors[index].x < own.x))
            return;
        visit(TestedTriangle{static_cast<u32>(index), (found & MeshVertex::moved) != 0});
    }
};

/// Over those.
struct CopyCorners {
    const MeshVertex* vertices;
    const Vector<u32>* triangles;
    const TestedTriangle* tested;
    Triangle* corners;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Vector<u32> own = triangles[tested[index].number];
        corners[index] = {vertices[own.x].position, vertices[own.y].position,
                          vertices[own.z].position};
    }
};

/// Over the leaves of their BVH: marks the vertices of each pair that crosses, if one has moved.
struct MarkCrossingPairs {
    BoxBvh bvh;
    const Vector<u32>* triangles;
    const TestedTriangle* tested;
    const u16* parts;  ///< Unless it is null, only those of one part count.
    u32* marks;
    u32* is_any_marked;

    VX_HOST_DEVICE void operator()(u64 position) const {
        const BvhLeaf own = bvh.leaves[position];
        const TestedTriangle first = tested[own.number];
        if (!first.has_moved) return;
        const Range box = own.triangle.bounds();
        bvh.walk([&](const BoxNode& node) { return !(node.box & box).empty(); },
                 [&](const BvhLeaf& leaf) {
                     if ((leaf.triangle.bounds() & box).empty()) return false;
                     const TestedTriangle second = tested[leaf.number];
                     if (second.has_moved && leaf.number <= own.number) return false;
                     if (do_cross(own.triangle, leaf.triangle)) mark(first.number, second.number);
                     return false;
                 });
    }

private:
    VX_HOST_DEVICE static bool do_cross(const Triangle& one, const Triangle& other) {
        const auto shares = [&](Point corner) {
            return corner == other.a || corner == other.b || corner == other.c ? 1 : 0;
        };
        return shares(one.a) + shares(one.b) + shares(one.c) < 2 &&
               (has_edge_through(one, other) || has_edge_through(other, one));
    }

    VX_HOST_DEVICE void mark(u32 one, u32 other) const {
        if (parts != nullptr && parts[triangles[one].x] != parts[triangles[other].x]) return;
        for (i32 corner = 0; corner < 6; ++corner)
            atomic_or(&marks[triangles[corner < 3 ? one : other][corner % 3]], 1U);
        atomic_or(is_any_marked, 1U);
    }
};

}  // namespace voxelize
