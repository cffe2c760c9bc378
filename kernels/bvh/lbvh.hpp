// A linear BVH: triangles are sorted by Morton code, and joined from the leaves up.
//
// Karras, "Maximizing Parallelism in the Construction of BVHs, Octrees, and k-d Trees", 2012.
// Apetrei, "Fast and Simple Agglomerative LBVH Construction", 2014.
#pragma once

#include "bvh/bvh.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/pairs.hpp"

namespace voxelize {

/// The triangles that a BVH is to hold: those with a weight.
struct BvhInput {
    SnappedMesh mesh;
    const std::int8_t* weights;  ///< Null if all are 1.

    [[nodiscard]] VX_HOST_DEVICE i32 weight(u64 index) const {
        return weights != nullptr ? weights[index] : 1;
    }
};

/// Over triangles. Every other level has a bit for size, so that a long triangle does not swell the
/// nodes of the small ones near its middle.
struct KeyTriangles {
    BvhInput input;
    const RangeTally* bounds;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        constexpr i32 levels = 18;
        const Range all = bounds->range();
        const Triangle triangle = input.mesh.triangle(index);
        const Range box = triangle.bounds();
        const u64 side = u64{Triangle{all.low, all.high, all.high}.extent()} + 1;
        const u64 scale = (u64{1} << (levels + 32)) / side;
        const Vector<i64> doubled =
            difference<i64>(box.low, all.low) + difference<i64>(box.high, all.low);
        const Vector<u32> cell = (doubled.as<u64>() * scale >> 33).as<u32>();
        const auto size = static_cast<u32>(triangle.extent() * scale >> 32);
        u64 key = 0;
        for (i32 level = levels - 1; level >= 0; --level) {
            if (level % 2 != 0) key = key << 1 | (size >> level != 0 ? 1 : 0);
            key = key << 3 | (cell.x >> level & 1) << 2 | (cell.y >> level & 1) << 1 |
                  (cell.z >> level & 1);
        }
        pairs.keys[index] = input.weight(index) != 0 ? key : ~u64{0};
        pairs.values[index] = static_cast<u32>(index);
    }
};

/// Over leaves. Of the two threads that come to a node, the second goes on.
template <class Node>
struct BuildLbvh {
    BvhInput input;
    SortedPairs sorted;
    u32* arrivals;  ///< Zeroed. One more than the far end of the first range to reach each split.
    BvhLeaf* leaves;
    Node* nodes;

    VX_HOST_DEVICE void operator()(u64 index) const {
        auto first = static_cast<u32>(index);
        u32 last = first;
        const u32 number = sorted.values[index];
        leaves[index] = {input.mesh.triangle(number), number, input.weight(number),
                         link_after(last)};
        while (last - first + 1 < sorted.count) {
            const bool is_first = is_first_child(first, last);
            const u32 split = is_first ? last : first - 1;
            const u32 other_end = arrive(&arrivals[split], (is_first ? first : last) + 1);
            if (other_end == 0) return;
            (is_first ? last : first) = other_end - 1;

            const bool starts_with_leaf = first == split;
            Node node = Node::above(starts_with_leaf ? Node::of(leaves[split]) : nodes[split],
                                    last == split + 1 ? Node::of(leaves[last]) : nodes[split + 1],
                                    leaves + first, last - first + 1);
            node.down = starts_with_leaf ? leaf_link | split : split;
            node.next = link_after(last);
            nodes[is_first_child(first, last) ? last : first] = node;
        }
    }

private:
    /// An exchange after which all that the earlier thread wrote can be read.
    VX_HOST_DEVICE static u32 arrive(u32* word,
                                     u32 value) {  // NOLINT(readability-non-const-parameter)
#ifdef __CUDA_ARCH__
        u32 earlier = 0;
        asm volatile("atom.acq_rel.gpu.exch.b32 %0, [%1], %2;"
                     : "=r"(earlier)
                     : "l"(word), "r"(value)
                     : "memory");
        return earlier;
#else
        return __atomic_exchange_n(word, value, __ATOMIC_ACQ_REL);
#endif
    }

    /// How much leaf `split` differs from the next. Past either end it is the most there is.
    [[nodiscard]] VX_HOST_DEVICE u128 difference_at(u32 split) const {
        if (split >= sorted.count - 1) return ~u128{0};
        return u128{sorted.keys[split] ^ sorted.keys[split + 1]} << 32 | (split ^ (split + 1));
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_first_child(u32 first, u32 last) const {
        return difference_at(last) < difference_at(first - 1);
    }

    [[nodiscard]] VX_HOST_DEVICE u32 link_after(u32 last) const {
        if (last + 1 == sorted.count) return no_link;
        return is_first_child(last + 1, last + 1) ? last + 1 : leaf_link | (last + 1);
    }
};

}  // namespace voxelize
