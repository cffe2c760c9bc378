// Cancelling the uses of edges, and sweeping those that are left.
#pragma once

#include "runtime/pairs.hpp"
#include "topology/edge_steps.hpp"

namespace voxelize {

VX_HOST_DEVICE EdgeUse use_of(const Edge& edge) { return {hash_of(edge.from), hash_of(edge.to)}; }

/// Over a list of uses.
struct KeyEdges {
    SnappedMesh mesh;
    const Edge* uses;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        // From a point of the mesh, so that a crop has its edges in the same order.
        const Point base = mesh.triangle(0).a;
        pairs.keys[index] = use_of({uses[index].from - base, uses[index].to - base}).key;
        pairs.values[index] = static_cast<u32>(index);
    }
};

/// For the sorted uses: each edge, as often and in the direction that its uses fail to cancel.
struct UncancelledUses {
    using Item = Triangle;

    SortedPairs sorted;
    bool by_parity;
    const Edge* uses;

    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, Visit visit) const {
        i32 balance = 0;
        for (u64 at = index, end = sorted.end_of_run(index); at < end; ++at)
            balance += use_of(uses[sorted.values[at]]).is_forward ? 1 : -1;
        if (by_parity) balance &= 1;
        if (balance == 0) return;
        Edge edge = uses[sorted.values[index]];
        if (use_of(edge).is_forward != (balance > 0)) edge = {edge.to, edge.from};
        for (i32 left = magnitude(balance); left > 0; --left) visit({edge.from, edge.to, edge.to});
    }
};

/// Over boundary edges: their length in units.
struct MeasureBoundaryEdges {
    using Tally = Sum;

    const Triangle* boundary_edges;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        tally.total += static_cast<u64>(
            length(difference<i64>(boundary_edges[index].b, boundary_edges[index].a).as<float>()));
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

/// Moves points along an axis to a plane, unless they are past it already.
struct Sweep {
    i32 axis;
    i32 plane;  ///< The way is down if it is negative.

    VX_HOST_DEVICE Point operator()(Point point) const {
        Point turned = with_last_axis(point, axis);
        turned.z = plane < 0 ? least(turned.z, plane) : greatest(turned.z, plane);
        return from_last_axis(turned, axis);
    }
};

/// Over boundary edges: two triangles that carry the surface on from each edge.
struct SweepEdges {
    const Triangle* boundary_edges;
    Sweep sweep;
    std::int8_t weight;
    Triangle* added;
    std::int8_t* weights;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Point from = boundary_edges[index].b;
        const Point to = boundary_edges[index].a;
        added[2 * index] = {from, to, sweep(to)};
        added[2 * index + 1] = {from, sweep(to), sweep(from)};
        weights[2 * index] = weights[2 * index + 1] = weight;
    }
};

/// Over triangles: the floor that closes the swept boundary edges.
struct FlattenTriangles {
    SnappedMesh mesh;
    Weights own;
    Sweep sweep;
    Triangle* added;
    std::int8_t* weights;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const Triangle triangle = mesh.triangle(index);
        added[index] = {sweep(triangle.c), sweep(triangle.b), sweep(triangle.a)};
        weights[index] = static_cast<std::int8_t>(own.of(index, mesh.own_count()));
    }
};

}  // namespace voxelize
