// Moving a contour's vertices within their cells: off terraces, and out of folds.
//
// Gibson, "Constrained Elastic Surface Nets", 1998.
// Taubin, "A Signal Processing Approach to Fair Surface Design", 1995.
#pragma once

#include "remesh/half_edges.hpp"
#include "runtime/pairs.hpp"
#include "runtime/step.hpp"
#include "runtime/sum_by_key.hpp"
#include "runtime/union_find.hpp"

namespace voxelize {

/// The vertices that several labels have in one cell. They move as one, so walls stay shared.
struct Siblings {
    const u32* next;  ///< In a ring. Null if there is one label.

    template <class Visit>
    VX_HOST_DEVICE void for_each(u32 vertex, Visit visit) const {
        u32 own = vertex;
        do {
            visit(own);
            own = next != nullptr ? next[own] : own;
        } while (own != vertex);
    }
};

/// Over vertices.
struct KeyCells {
    const VertexAnchor* anchors;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        pairs.keys[vertex] = anchors[vertex].is_alone != 0 ? anchors[vertex].cell : ~vertex;
        pairs.values[vertex] = static_cast<u32>(vertex);
    }
};

/// Over those, sorted. Siblings get their mean place and all of one another's flags.
struct JoinSiblings {
    SortedPairs cells;
    MeshVertex* vertices;
    VertexAnchor* anchors;
    u32* next;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 end = cells.end_of_run(index);
        Point total{0, 0, 0};
        u8 flags = 0;
        for (u64 at = index; at < end; ++at) {
            const u32 vertex = cells.values[at];
            next[vertex] = cells.values[at + 1 < end ? at + 1 : index];
            total = total + anchors[vertex].mean.as<i32>();
            flags |= vertices[vertex].flags;
        }
        for (u64 at = index; end - index > 1 && at < end; ++at) {
            VertexAnchor& anchor = anchors[cells.values[at]];
            anchor.mean = (total / static_cast<i32>(end - index)).as<u8>();
            MeshVertex& vertex = vertices[cells.values[at]];
            vertex.position =
                vertex_position(unpacked_point(anchor.cell), anchor.mean.as<float>() / 256);
            vertex.flags = flags;
        }
    }
};

/// Over vertices: counts those that may relax, and takes all to have moved.
struct StartFairing {
    using Tally = Sum;

    MeshVertex* vertices;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        vertices[index].flags |= MeshVertex::moved;
        tally.total += vertices[index].is(MeshVertex::relaxing) ? 1 : 0;
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

/// Over vertices: one step towards the mean of the neighbours, or away from it.
struct Relax {
    HalfEdges mesh;
    const VertexAnchor* anchors;
    Siblings siblings;
    float share;
    MeshVertex* relaxed;

    VX_HOST_DEVICE void operator()(u64 index) const {
        MeshVertex vertex = mesh.vertices[index];
        if (vertex.is(MeshVertex::terraced) && !vertex.is(MeshVertex::fixed))
            relax(static_cast<u32>(index), vertex);
        relaxed[index] = vertex;
    }

private:
    VX_HOST_DEVICE void relax(u32 index, MeshVertex& vertex) const {
        Point total{0, 0, 0};
        i32 count = 0;
        siblings.for_each(index, [&](u32 sibling) {
            mesh.for_each_out(sibling, [&](u32 edge) {
                const MeshVertex other = mesh.vertices[mesh.end(edge)];
                total = total + (other.position - vertex.position);
                vertex.flags |= other.flags & MeshVertex::relaxing;
                ++count;
            });
        });
        if (!vertex.is(MeshVertex::relaxing)) return;
        const Point cell = unpacked_point(anchors[index].cell);
        const Float3 from_middle = ((vertex.position - cell * vertex_units).as<float>() +
                                    total.as<float>() * (share / static_cast<float>(count))) /
                                   vertex_units;
        // A wall or a gap of one layer keeps half of its thickness.
        const float most = vertex.is(MeshVertex::thin) ? 0.25F : 0.46F;
        const Float3 limit{most, most, most};
        vertex.position =
            vertex_position(cell, lower(upper(from_middle, limit * -1.0F), limit) + 0.5F);
    }
};

/// Over triangles: marks the vertices around each edge that is folded, or next to a sliver.
struct MarkFolds {
    /// Twice the area, in voxel faces. Float32 could turn a smaller triangle over.
    static constexpr float least_normal = 2e-4F;

    HalfEdges mesh;
    u32* marks;
    u32* is_any_marked;

    VX_HOST_DEVICE void operator()(u64 triangle) const {
        const auto first = static_cast<u32>(3 * triangle);
        u32 flags = 0;
        for (u32 edge = first; edge < first + 3; ++edge)
            flags |= mesh.vertices[mesh.origins[edge]].flags;
        if ((flags & MeshVertex::moved) == 0) return;
        const Float3 normal = mesh.normal(first);
        const bool is_sliver =
            length(normal) < least_normal * mesh.sides.x * mesh.sides.y * mesh.sides.z;
        for (u32 edge = first; edge < first + 3; ++edge) {
            const u32 twin = mesh.twins[edge];
            if (!is_sliver && cosine_between(normal, mesh.normal(twin)) > fold_cosine) continue;
            for (u32 corner = first; corner < first + 3; ++corner)
                atomic_or(&marks[mesh.origins[corner]], 1U);
            if (!is_sliver) atomic_or(&marks[mesh.apex(twin)], 1U);
            atomic_or(is_any_marked, 1U);
        }
    }
};

/// Over vertices: those that are marked go a step back, first to their mean and then to safety.
struct Retreat {
    using Tally = Sum;
    static constexpr std::int8_t last_step = VertexAnchor::last_retreat;

    MeshVertex* vertices;
    VertexAnchor* anchors;
    Siblings siblings;
    const u32* marks;
    bool forgets_moves;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        bool is_marked = false;
        siblings.for_each(static_cast<u32>(index),
                          [&](u32 sibling) { is_marked |= marks[sibling] != 0; });
        MeshVertex& vertex = vertices[index];
        if (forgets_moves) vertex.flags &= ~MeshVertex::moved;
        VertexAnchor& anchor = anchors[index];
        if (!is_marked || anchor.retreats == last_step) return;
        vertex.flags |= MeshVertex::moved | MeshVertex::rough;
        ++tally.total;
        const auto steps = static_cast<float>(anchor.retreats++);
        if (steps < 0) return;
        const float share = steps * steps / ((last_step - 1) * (last_step - 1));
        const Float3 within =
            (anchor.mean.as<float>() * (1 - share) + anchor.safe.as<float>() * share + 0.5F) / 256;
        vertex.position = vertex_position(unpacked_point(anchor.cell), within);
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

/// Over triangles.
struct JoinShells {
    const Vector<u32>* triangles;
    UnionFind shells;

    VX_HOST_DEVICE void operator()(u64 index) const {
        shells.join(triangles[index].x, triangles[index].y);
        shells.join(triangles[index].x, triangles[index].z);
    }
};

struct ShellSums {
    i64 volume;  ///< In 6,144ths of a voxel.
    i64 deep_triangles;
};

/// For each triangle.
struct ShellTerms {
    using Sums = ShellSums;

    const MeshVertex* vertices;
    const Vector<u32>* triangles;
    UnionFind shells;

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 index) const {
        const Vector<u32> own = triangles[index];
        const u32 root = shells.root_of(own.x);
        const Triangle corners{vertices[own.x].position, vertices[own.y].position,
                               vertices[own.z].position};
        const double volume = dot((corners.a - vertices[root].position).as<double>(),
                                  corners.normal<i32, i64>().as<double>());
        return {root,
                {static_cast<i64>(rint(volume * 0x1p-20)),
                 vertices[own.x].is(MeshVertex::deep) ? 1 : 0}};
    }
};

/// Over triangles. A part of its own has been grown deep, so a shallow piece is off a larger one.
struct RemoveCrumbs {
    using Tally = Sum;
    static constexpr double least_voxels = 8.25;
    /// Rounding hides the sign of a volume under this.
    static constexpr double speck = 0.02;

    Vector<u32>* triangles;
    UnionFind shells;
    const ShellSums* sums;
    i32 outward;  ///< -1 if the mesh is mirrored.
    bool fills_voids;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const ShellSums shell = sums[shells.root_of(triangles[index].x)];
        const double voxels = static_cast<double>(outward * shell.volume) / 6144;
        if (magnitude(voxels) >= least_voxels ||
            (voxels < speck ? !fills_voids : shell.deep_triangles != 0))
            return;
        triangles[index].x = no_edge;
        ++tally.total;
    }
    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

}  // namespace voxelize
