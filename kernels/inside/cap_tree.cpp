#include <tbb/parallel_invoke.h>

#include <algorithm>

#include "inside/interior.hpp"
#include "prepare/steps.hpp"
#include "runtime/run_step.hpp"

namespace voxelize {
namespace {

using Triangles = std::span<NumberedTriangle>;

Vector<i64> tripled_centroid(const NumberedTriangle& entry) {
    return entry.triangle.a.as<i64>() + entry.triangle.b.as<i64>() + entry.triangle.c.as<i64>();
}

void partition_at(Triangles triangles, std::size_t middle) {
    Vector<i64> low = tripled_centroid(triangles[0]);
    Vector<i64> high = low;
    for (const NumberedTriangle& entry : triangles) {
        low = lower(low, tripled_centroid(entry));
        high = upper(high, tripled_centroid(entry));
    }
    const i32 axis = largest_axis(high - low);
    std::ranges::nth_element(
        triangles, triangles.begin() + static_cast<std::ptrdiff_t>(middle), {},
        [axis](const NumberedTriangle& entry) { return tripled_centroid(entry)[axis]; });
}

template <class Tree, class Describe>
Tree build(Backend& backend, std::vector<NumberedTriangle>& all, Describe describe) {
    TreeShape shape{static_cast<u32>(all.size()), 0};
    while (all.size() > u64{4} << shape.depth) ++shape.depth;
    std::vector<decltype(describe(all))> nodes(u64{2} << shape.depth);
    const auto grow = [&](const auto& self, u32 node, u32 height) -> void {
        const u32 start = shape.start_of(node << height);
        const Triangles own(all.data() + start, shape.start_of((node + 1) << height) - start);
        nodes[node] = describe(own);
        if (height == 0) return;
        partition_at(own, shape.start_of((2 * node + 1) << (height - 1)) - start);
        const auto left = [&] { self(self, 2 * node, height - 1); };
        const auto right = [&] { self(self, 2 * node + 1, height - 1); };
        if (own.size() > 4096) return tbb::parallel_invoke(left, right);
        left();
        right();
    };
    grow(grow, 1, shape.depth);
    return {shape, decltype(Tree::nodes)::copy_of(backend, nodes),
            Buffer<NumberedTriangle>::copy_of(backend, all)};
}

Range box_around(Triangles triangles) {
    Range box = triangles[0].triangle.bounds();
    for (const NumberedTriangle& entry : triangles) {
        const Range own = entry.triangle.bounds();
        box = {lower(box.low, own.low), upper(box.high, own.high)};
    }
    return box;
}

CapGroup group_of(Triangles caps) {
    const Range box = box_around(caps);
    const Point centre = ((box.low.as<i64>() + box.high.as<i64>()) >> 1).as<i32>();
    const auto local = [&](Point p) {
        return (p.as<double>() - centre.as<double>()) / voxel_units;
    };
    Real3 area_vector{};
    Real3 diagonal{};
    Real3 off_diagonal{};
    double squared_radius = 0;
    double area = 0;
    double second_moment = 0;
    double rim_length = 0;
    for (const auto& [triangle, rim_edges] : caps) {
        const Real3 a = local(triangle.a);
        const Real3 b = local(triangle.b);
        const Real3 c = local(triangle.c);
        const Real3 n = triangle.normal().as<double>() / (2.0 * voxel_units * voxel_units);
        const Real3 g = (a + b + c) / 3;
        const Real3 squared{dot(a, a), dot(b, b), dot(c, c)};
        area_vector = area_vector + n;
        diagonal = diagonal + g * n;
        off_diagonal = off_diagonal +
                       Real3{g.y * n.z + g.z * n.y, g.z * n.x + g.x * n.z, g.x * n.y + g.y * n.x};
        squared_radius = greatest(squared_radius, largest(squared));
        area += length(n);
        second_moment += length(n) * (sum(squared) + 9 * dot(g, g)) / 12;
        if ((rim_edges & 1) != 0) rim_length += length(b - a);
        if ((rim_edges & 2) != 0) rim_length += length(c - b);
        if ((rim_edges & 4) != 0) rim_length += length(a - c);
    }
    return {centre,
            static_cast<float>(std::sqrt(squared_radius)),
            area_vector.as<float>(),
            diagonal.as<float>(),
            off_diagonal.as<float>(),
            static_cast<float>(area),
            static_cast<float>(second_moment),
            static_cast<float>(rim_length)};
}

}  // namespace

OwnedCapTree build_cap_tree(Backend& backend, std::vector<NumberedTriangle> caps) {
    return caps.empty() ? OwnedCapTree{} : build<OwnedCapTree>(backend, caps, group_of);
}

}  // namespace voxelize
