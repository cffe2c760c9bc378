// Labels that touch each have a copy of the wall between them. Only the earlier label's is
// simplified, and the later one's is made from that at the end.
#pragma once

#include "geometry/brick.hpp"
#include "geometry/hash.hpp"
#include "remesh/half_edges.hpp"
#include "runtime/pairs.hpp"
#include "runtime/step.hpp"

namespace voxelize {

/// Over triangles.
struct KeyCorners {
    HalfEdges mesh;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 triangle) const {
        u64 key = 0;
        for (u64 edge = 3 * triangle; edge < 3 * triangle + 3; ++edge)
            key += hash_of(mesh.at(mesh.origins[edge]));
        pairs.keys[triangle] = key;
        pairs.values[triangle] = static_cast<u32>(triangle);
    }
};

/// Over those, sorted: gives each corner the vertex in the same place of the triangle's mirror
/// image.
struct FindMirrors {
    HalfEdges mesh;
    SortedPairs sorted;
    u32* mirrors;  ///< `no_edge` where there is none.

    VX_HOST_DEVICE void operator()(u64 index) const {
        const bool is_second = index != 0 && sorted.end_of_run(index - 1) == index + 1;
        const bool has_mirror = is_second || sorted.end_of_run(index) == index + 2;
        const u32 own = 3 * sorted.values[index];
        for (u32 edge = own; edge < own + 3; ++edge) {
            mirrors[edge] = no_edge;
            for (u32 corner = 0; has_mirror && corner < 3; ++corner) {
                const u32 other =
                    mesh.origins[3 * sorted.values[is_second ? index - 1 : index + 1] + corner];
                if (mesh.at(other) == mesh.at(mesh.origins[edge])) mirrors[edge] = other;
            }
        }
    }
};

/// Over vertices: pins those on the rim of a wall, and those of the later label's copy.
struct PinWalls {
    HalfEdges mesh;
    const u32* mirrors;
    u8* is_pinned;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        const u32 first = mirrors[mesh.firsts[vertex]];
        bool pins = first < vertex;
        mesh.for_each_out(static_cast<u32>(vertex),
                          [&](u32 edge) { pins |= mirrors[edge] != first; });
        is_pinned[vertex] = pins ? 1 : 0;
    }
};

/// Over triangles: counts each of an earlier label's wall twice, and none of the later one's.
struct CountWithMirrors {
    using Tally = Sum;

    const Vector<u32>* triangles;
    const Vector<u32>* mirrors;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        if (triangles[index].x == no_edge) return;
        tally.total += mirrors[index].x == no_edge             ? 1
                       : mirrors[index].x > triangles[index].x ? 2
                                                               : 0;
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

/// The triangles that were counted so.
struct TrianglesWithMirrors {
    using Item = Vector<u32>;

    const Vector<u32>* triangles;
    const Vector<u32>* mirrors;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        const Vector<u32> mirror = mirrors[index];
        if (mirror.x < triangles[index].x) return;
        visit(triangles[index]);
        if (mirror.x != no_edge) visit(Vector<u32>{mirror.x, mirror.z, mirror.y});
    }
};

/// Over vertices: a wall's inner ones take their mirror images along.
struct MoveMirrors {
    HalfEdges mesh;
    const u32* mirrors;
    const u8* is_pinned;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        const u32 mirror = mirrors[mesh.firsts[vertex]];
        if (mirror != no_edge && is_pinned[vertex] == 0)
            mesh.vertices[mirror].position = mesh.at(static_cast<u32>(vertex));
    }
};

/// Over triangles.
struct KeyParts {
    const Vector<u32>* triangles;
    const u16* parts;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        pairs.keys[index] = parts[triangles[index].x];
        pairs.values[index] = static_cast<u32>(index);
    }
};

/// Over those, sorted.
struct GatherTriangles {
    const u32* order;
    const Vector<u32>* from;
    Vector<u32>* to;

    VX_HOST_DEVICE void operator()(u64 index) const { to[index] = from[order[index]]; }
};

/// Over vertices. `ends` has the number of vertices up to the end of each part.
struct NumberParts {
    const u64* ends;
    u32 count;
    u16* parts;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        parts[vertex] = static_cast<u16>(upper_bound(ends, count, vertex));
    }
};

}  // namespace voxelize
