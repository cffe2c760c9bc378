// A closed, manifold mesh as directed edges. Edge 3t + i leaves corner i of triangle t.
//
// Campagna et al., "Directed Edges: A Scalable Representation for Triangle Meshes", 1998.
#pragma once

#include "contour/mesh_vertex.hpp"
#include "geometry/triangle.hpp"

namespace voxelize {

inline constexpr u32 no_edge = ~0U;

struct HalfEdges {
    MeshVertex* vertices;
    u32* origins;  ///< The triangles' corners. The first of a removed one is `no_edge`.
    u32* twins;
    u32* firsts;   ///< An edge out of each vertex, or `no_edge` if it has been removed.
    Float3 sides;  ///< Of a voxel, as shares of the longest.

    VX_HOST_DEVICE static u32 next(u32 edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
    VX_HOST_DEVICE static u32 previous(u32 edge) { return edge % 3 == 0 ? edge + 2 : edge - 1; }

    [[nodiscard]] VX_HOST_DEVICE u32 end(u32 edge) const { return origins[next(edge)]; }
    [[nodiscard]] VX_HOST_DEVICE u32 apex(u32 edge) const { return origins[previous(edge)]; }
    [[nodiscard]] VX_HOST_DEVICE Point at(u32 vertex) const { return vertices[vertex].position; }

    /// The next edge out of the same vertex.
    [[nodiscard]] VX_HOST_DEVICE u32 turned(u32 edge) const { return twins[previous(edge)]; }

    template <class Visit>
    VX_HOST_DEVICE void for_each_out(u32 vertex, Visit visit) const {
        const u32 first = firsts[vertex];
        u32 edge = first;
        do {
            visit(edge);
            edge = turned(edge);
        } while (edge != first);
    }

    /// In a voxel's longest side.
    [[nodiscard]] VX_HOST_DEVICE Float3 way(Point from, Point to) const {
        return (to - from).as<float>() * sides * (1.0F / vertex_units);
    }

    /// As long as twice the area. Its direction is exact, however thin the triangle.
    [[nodiscard]] VX_HOST_DEVICE Float3 normal(Point a, Point b, Point c) const {
        const Float3 areas{sides.y * sides.z, sides.z * sides.x, sides.x * sides.y};
        return Triangle{a, b, c}.normal<i32, i64>().as<float>() * areas *
               (1.0F / vertex_units / vertex_units);
    }

    [[nodiscard]] VX_HOST_DEVICE Float3 normal(u32 edge) const {
        return normal(at(origins[edge]), at(end(edge)), at(apex(edge)));
    }
};

/// 0 if either is zero.
VX_HOST_DEVICE float cosine_between(Float3 a, Float3 b) {
    const float lengths = length(a) * length(b);
    return lengths > 0 ? dot(a, b) / lengths : 0;
}

/// An edge is folded from 145 degrees on, which leaves float32 room before 150.
inline constexpr float fold_cosine = -0.819F;

/// Over edges: chains those that leave one vertex. Links count from 1.
struct ChainEdges {
    const u32* origins;
    u32* heads;
    u32* links;

    VX_HOST_DEVICE void operator()(u64 edge) const {
        links[edge] = atomic_exchange(&heads[origins[edge]], static_cast<u32>(edge + 1));
    }
};

/// Over vertices.
struct FindTwins {
    HalfEdges mesh;
    const u32* heads;
    const u32* links;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        u32 first = no_edge;
        for (u32 out = heads[vertex]; out != 0; out = links[out - 1]) {
            first = least(first, out - 1);
            const u32 end = mesh.end(out - 1);
            u32 other = heads[vertex];
            while (mesh.apex(other - 1) != end) other = links[other - 1];
            mesh.twins[out - 1] = HalfEdges::previous(other - 1);
        }
        mesh.firsts[vertex] = first;
    }
};

/// Over triangles, and one more: counts those that stay, and marks their vertices.
struct CountKept {
    const Vector<u32>* triangles;
    u64 count;
    u32* is_used;
    u32* counts;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const bool stays = index < count && triangles[index].x != no_edge;
        counts[index] = stays ? 1 : 0;
        for (i32 corner = 0; stays && corner < 3; ++corner)
            atomic_or(&is_used[triangles[index][corner]], 1U);
    }
};

/// Over the elements of an array, of which those that `places` counts stay.
template <class T>
struct MoveKept {
    const u32* places;
    const T* from;
    T* to;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (places[index] != places[index + 1]) to[places[index]] = from[index];
    }
};

/// Over numbers. `no_edge` stays.
struct Renumber {
    const u32* places;
    u32* numbers;

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (numbers[index] != no_edge) numbers[index] = places[numbers[index]];
    }
};

}  // namespace voxelize
