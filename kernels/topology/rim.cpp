#include "topology/rim.hpp"

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "runtime/run_step.hpp"

namespace voxelize {
namespace {

bool is_before(Point a, Point b) { return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z); }

bool is_edge_before(const Edge& a, const Edge& b) {
    return a.from == b.from ? is_before(a.to, b.to) : is_before(a.from, b.from);
}

Edge undirected(const Edge& edge) {
    return is_before(edge.from, edge.to) ? edge : Edge{edge.to, edge.from};
}

/// The open edges, and some closed ones that share a bucket with one.
std::vector<Edge> list_candidates(Backend& backend, const EdgeTerms& terms) {
    const u64 triangles = terms.mesh.own_count();
    const u64 bucket_count = std::bit_floor(
        clamped<u64>(backend.budget.left() / 64, 1, least<u64>(4 * triangles, 1 << 23)));
    const auto buckets = Buffer<u64>::zeroed(backend, bucket_count);
    run_step(backend, triangles, BucketEdges{terms, buckets.data(), bucket_count - 1});
    for (u64 capacity = least<u64>(1 << 16, bucket_count);;) {
        const Buffer<Edge> edges(backend, capacity);
        const auto length = Buffer<u64>::zeroed(backend, 1);
        run_step(
            backend, triangles,
            ListOpenEdges{
                terms, buckets.data(), bucket_count - 1, {edges.data(), capacity, length.data()}});
        const u64 found = length.read();
        if (found <= capacity) return edges.read_first(found);
        capacity = found;
    }
}

/// Halving a loop again and again gives few large triangles, and small ones along the rim. A fan
/// would put all of them near every point of the hole.
void span_loop(const std::vector<Point>& loop, std::size_t first, std::size_t last,
               std::vector<NumberedTriangle>& caps) {
    if (last - first < 2) return;
    const std::size_t middle = (first + last) / 2;
    const u32 rim_edges = (last - first + 1 == loop.size() ? 1 : 0) | (last - middle == 1 ? 2 : 0) |
                          (middle - first == 1 ? 4 : 0);
    caps.push_back({{loop[first], loop[last], loop[middle]}, rim_edges});
    span_loop(loop, first, middle, caps);
    span_loop(loop, middle, last, caps);
}

}  // namespace

std::vector<Edge> find_rim(Backend& backend, const EdgeTerms& terms) {
    std::vector<Edge> uses = list_candidates(backend, terms);
    tbb::parallel_sort(uses, [](const Edge& a, const Edge& b) {
        return is_edge_before(undirected(a), undirected(b));
    });
    std::vector<Edge> rim;
    for (auto use = uses.begin(); use != uses.end();) {
        const Edge edge = undirected(*use);
        i64 balance = 0;
        for (; use != uses.end() && !is_edge_before(edge, undirected(*use)); ++use)
            balance += use->from == edge.from ? 1 : -1;
        if (terms.by_parity) balance &= 1;
        rim.insert(rim.end(), static_cast<std::size_t>(magnitude(balance)),
                   balance > 0 ? edge : Edge{edge.to, edge.from});
    }
    tbb::parallel_sort(rim, is_edge_before);
    return rim;
}

std::vector<NumberedTriangle> cap_rim(const std::vector<Edge>& rim) {
    // As many rim edges leave a vertex as arrive, so a walk can only end where it began.
    std::vector<std::size_t> leaving(rim.size());
    tbb::parallel_for(std::size_t{0}, rim.size(), [&](std::size_t edge) {
        leaving[edge] = static_cast<std::size_t>(
            std::ranges::lower_bound(rim, rim[edge].to, is_before, &Edge::from) - rim.begin());
    });
    std::vector<bool> is_walked(rim.size());
    std::vector<NumberedTriangle> caps;
    std::vector<Point> loop;
    for (std::size_t start = 0; start < rim.size(); ++start) {
        loop.clear();
        for (std::size_t edge = start; edge < rim.size() && !is_walked[edge];) {
            is_walked[edge] = true;
            loop.push_back(rim[edge].from);
            if (rim[edge].to == loop.front()) break;
            for (edge = leaving[edge]; edge < rim.size() && is_walked[edge];) ++edge;
        }
        if (!loop.empty()) span_loop(loop, 0, loop.size() - 1, caps);
    }
    return caps;
}

void sweep_rim(const std::vector<Edge>& rim, i32 axis, i32 far, std::vector<Triangle>& triangles) {
    const auto swept = [&](Point p) {
        return upper(p, from_last_axis(Point{INT32_MIN, INT32_MIN, far}, axis));
    };
    for (const Edge& edge : rim) {
        triangles.push_back({edge.from, edge.to, swept(edge.to)});
        triangles.push_back({edge.from, swept(edge.to), swept(edge.from)});
    }
}

}  // namespace voxelize
