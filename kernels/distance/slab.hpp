// Two planes around the triangles below a node. From afar, a box alone lets in all of a slanted
// surface that is nearly as near.
#pragma once

#include "distance/rough_triangle.hpp"

namespace voxelize {

struct alignas(16) NodeSlab {
    Vector<std::int16_t> direction;  ///< Zero if there is no slab.
    float low, high;                 ///< Along it, from the low corner of the node's box.

    /// No longer than 1.
    [[nodiscard]] VX_HOST_DEVICE Float3 normal() const { return direction.as<float>() * 0x1p-15F; }

    /// The way from a point to the slab, given that to the box's low corner. To all that is within
    /// the slab, the squared distance is at least that of this, plus that from its end to the box.
    [[nodiscard]] VX_HOST_DEVICE Float3 foot(Float3 corner) const {
        const float at = TriangleShape::fused_dot(normal(), corner);
        const float error = 1e-6F * sum(magnitudes(corner));
        return normal() * clamped(0.0F, at + low - error, at + high + error);
    }
};

/// Over the nodes of a BVH, and then its leaves.
struct FitSlabs {
    /// A node with more is seldom flat, and would take one thread long.
    static constexpr u32 most_leaves = 256;

    BoxBvh bvh;
    Float3 per_unit;
    TriangleShape* shapes;  ///< May be null.
    NodeSlab* slabs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u32 nodes = bvh.count - 1;
        u32 link = static_cast<u32>(index < nodes ? index : (index - nodes) | leaf_link);
        const BoxNode node = bvh.at(link);
        if (link >= leaf_link && shapes != nullptr)
            shapes[link - leaf_link] =
                TriangleShape::of(bvh.leaves[link - leaf_link].triangle, per_unit);
        while (link < leaf_link) link = bvh.nodes[link].down;
        const u32 begin = link - leaf_link;
        const u32 end = node.next == no_link ? bvh.count : node.next & ~leaf_link;
        slabs[index] = end - begin <= most_leaves ? fit(node.box, begin, end) : NodeSlab{};
    }

private:
    [[nodiscard]] VX_HOST_DEVICE Float3 way(Point from, Point to) const {
        return difference<i64>(to, from).as<float>() * per_unit;
    }

    [[nodiscard]] VX_HOST_DEVICE NodeSlab fit(const Range& box, u32 begin, u32 end) const {
        Float3 total{0, 0, 0};
        for (u32 i = begin; i < end; ++i) {
            const auto [a, b, c] = bvh.leaves[i].triangle;
            const Float3 normal = cross(way(a, b), way(a, c));
            total = dot(normal, total) < 0 ? total - normal : total + normal;
        }
        const float size = length(total);
        if (size < 1e-12F) return {};
        NodeSlab slab{(total * (32'767 / size)).as<std::int16_t>(), HUGE_VALF, -HUGE_VALF};
        for (u32 i = begin; i < end; ++i) {
            const auto [a, b, c] = bvh.leaves[i].triangle;
            const auto at = [&](Point corner) { return dot(slab.normal(), way(box.low, corner)); };
            slab.low = least(slab.low, least(at(a), least(at(b), at(c))));
            slab.high = greatest(slab.high, greatest(at(a), greatest(at(b), at(c))));
        }
        const float error = 1e-6F * sum(way(box.low, box.high));
        return {slab.direction, slab.low - error, slab.high + error};
    }
};

}  // namespace voxelize
