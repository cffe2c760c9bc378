#include "topology/boundary_edges.hpp"

#include <bit>
#include <voxelize/error.hpp>

#include "runtime/compaction.hpp"
#include "topology/boundary_edge_steps.hpp"
#include "topology/hole_filling.hpp"

namespace voxelize {
namespace {

void check_edge_count(u64 count) {
    if (count > max_mesh_elements)
        throw LimitError(
            "the mesh has too many open edges to find its inside; weld it, or use `mode=enclosed`");
}

/// The uses of open edges, and of some closed ones that share a bucket with one.
Buffer<Edge> list_candidates(Backend& backend, const EdgeTerms& terms) {
    const u64 triangles = terms.mesh.own_count();
    const u64 room = backend.budget.left() / 64;
    const u64 bucket_count =
        std::bit_floor(clamped<u64>(room, 1, least<u64>(4 * triangles, 1 << 23)));
    const auto buckets = Buffer<u64>::zeroed(backend, bucket_count);
    run_step(backend, triangles, BucketEdges{terms, buckets.data(), bucket_count - 1});
    for (u64 capacity = least<u64>(least(3 * triangles, room), 1 << 20);;) {
        Buffer<Edge> edges(backend, capacity);
        const auto length = Buffer<u64>::zeroed(backend, 1);
        run_step(
            backend, triangles,
            ListOpenEdges{
                terms, buckets.data(), bucket_count - 1, {edges.data(), capacity, length.data()}});
        const u64 found = length.read();
        check_edge_count(found);
        if (found <= capacity) {
            edges.shorten(found);
            return edges;
        }
        capacity = found;
    }
}

Closure room_for(Backend& backend, u64 count) {
    check_edge_count(count);
    return {{backend, count}, {backend, count}};
}

}  // namespace

Buffer<Triangle> find_boundary_edges(Backend& backend, const EdgeTerms& terms) {
    const Buffer<Edge> uses = list_candidates(backend, terms);
    const u64 count = uses.size();
    Pairs pairs(backend, count);
    run_step(backend, count, KeyEdges{terms.mesh, uses.data(), pairs.arrays()});
    pairs.sort(backend);
    return list_items(backend, count, UncancelledUses{pairs.view(), terms.by_parity, uses.data()});
}

u64 boundary_length(Backend& backend, const Buffer<Triangle>& boundary_edges) {
    return run_for_total(backend, boundary_edges.size(),
                         MeasureBoundaryEdges{boundary_edges.data(), nullptr}) /
           voxel_units;
}

std::optional<Caps> fill_holes(Backend& backend, const Buffer<Triangle>& boundary_edges,
                               double most_area) {
    const u64 count = boundary_edges.size();
    Pairs ends(backend, 2 * count);
    run_step(backend, 2 * count, KeyEdgeEnds{boundary_edges.data(), count, ends.arrays()});
    ends.sort(backend);
    const Buffer<LoopCorner> corners(backend, count);
    run_step(backend, count, LinkBoundaryEdges{boundary_edges.data(), ends.view(), corners.data()});
    Caps caps{room_for(backend, count), {backend, count}};
    const FillHoles::Tally found = run_for_total(
        backend, count,
        FillHoles{boundary_edges.data(), corners.data(), caps.closure.triangles.data(),
                  caps.weights.data(), caps.closure.weights.data(), nullptr});
    const double area = static_cast<double>(found.area) / (voxel_units * voxel_units);
    if (found.unfinished != 0 || area > most_area) return std::nullopt;
    caps.counted = found.triangles;
    return caps;
}

Closure close_for_parity(Backend& backend, const Buffer<Triangle>& boundary_edges, Point dims) {
    Closure closure = room_for(backend, 6 * boundary_edges.size());
    for (i32 axis = 0; axis < 3; ++axis) {
        const u64 first = 2 * boundary_edges.size() * static_cast<u64>(axis);
        run_step(backend, boundary_edges.size(),
                 SweepEdges{boundary_edges.data(),
                            {axis, dims[axis] * voxel_units + 2 * brick_units},
                            static_cast<std::int8_t>(1 << axis),
                            closure.triangles.data() + first,
                            closure.weights.data() + first});
    }
    return closure;
}

Closure close_from_below(Backend& backend, const Buffer<Triangle>& boundary_edges,
                         const EdgeTerms& terms, i32 up) {
    const Sweep sweep{up, -2 * brick_units};
    const u64 walls = 2 * boundary_edges.size();
    // Only lines along z are followed, and they cross no other floor.
    const u64 floor = up == 2 ? terms.mesh.own_count() : 0;
    Closure closure = room_for(backend, walls + floor);
    Triangle* const triangles = closure.triangles.data();
    std::int8_t* const weights = closure.weights.data();
    run_step(backend, boundary_edges.size(),
             SweepEdges{boundary_edges.data(), sweep, 1, triangles, weights});
    run_step(
        backend, floor,
        FlattenTriangles{terms.mesh, terms.weights, sweep, triangles + walls, weights + walls});
    return closure;
}

}  // namespace voxelize
