// Triangulates each loop of boundary edges. Most of the triangles are small.
#pragma once

#include "runtime/pairs.hpp"
#include "topology/edge_steps.hpp"

namespace voxelize {

/// The start of a boundary edge.
struct alignas(16) LoopCorner {
    u32 previous, next;
    u64 rank;
};

/// Over boundary edges, twice: their starts sort before their ends.
struct KeyEdgeEnds {
    const Triangle* boundary_edges;
    u64 count;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const bool is_end = index >= count;
        const Triangle& edge = boundary_edges[is_end ? index - count : index];
        pairs.keys[index] = hash_of((is_end ? edge.b : edge.a) - boundary_edges[0].a) >> 1 |
                            (is_end ? u64{1} << 63 : 0);
        pairs.values[index] = static_cast<u32>(index);
    }
};

/// Over boundary edges. As many edges end at a point as start there, so the two sorted halves pair
/// off.
struct LinkBoundaryEdges {
    const Triangle* boundary_edges;
    SortedPairs sorted;
    LoopCorner* corners;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 count = sorted.count / 2;
        const u32 leaving = sorted.values[index];
        const auto arriving = static_cast<u32>(sorted.values[count + index] - count);
        corners[arriving].next = leaving;
        corners[leaving].previous = arriving;
        // Sharp corners stay longest. Among like ones, chance keeps the walks short.
        const Triangle ear{boundary_edges[arriving].a, boundary_edges[leaving].a,
                           boundary_edges[leaving].b};
        const u64 size = bits_as<u32>(length(ear.normal().as<float>() * 0x1p-16F)) >> 25;
        corners[leaving].rank = size << 56 | mixed(leaving + 1) >> 40 << 32 | leaving;
    }
};

/// Over the loops' corners.
struct FillHoles {
    /// A thread that went all round a longer loop would hold up the GPU.
    static constexpr u32 longest_walk = 1 << 16;

    struct Tally {
        u64 triangles;
        u64 area;  ///< In 1/65,536 of a voxel's face.
        u64 unfinished;

        VX_HOST_DEVICE void merge(const Tally& other) {
            triangles += other.triangles;
            area += other.area;
            unfinished += other.unfinished;
        }
    };

    const Triangle* boundary_edges;
    const LoopCorner* corners;
    Triangle* caps;
    std::int8_t* weights;
    std::int8_t* closing_weights;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const u32 before = higher(index, false, tally);
        const u32 after = before == index ? before : higher(index, true, tally);
        const Point own = boundary_edges[index].a;
        const Triangle cap{boundary_edges[before].a, own, boundary_edges[after].a};
        const bool counts = !(cap.normal() == Vector<i64>{0, 0, 0});
        caps[index] = counts ? cap : Triangle{own, own, own};
        weights[index] = counts ? 1 : 0;
        closing_weights[index] = counts ? -1 : 0;
        tally.merge({counts ? 1U : 0U, static_cast<u64>(length(cap.normal().as<float>()) / 2), 0});
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        atomic_add(&total->triangles, tally.triangles);
        atomic_add(&total->area, tally.area);
        atomic_add(&total->unfinished, tally.unfinished);
    }

private:
    /// The highest corner of a loop finds itself.
    VX_HOST_DEVICE u32 higher(u64 index, bool goes_on, Tally& tally) const {
        const LoopCorner own = corners[index];
        u32 at = goes_on ? own.next : own.previous;
        for (u32 walked = 0; walked < longest_walk; ++walked) {
            const LoopCorner other = corners[at];
            if (other.rank >= own.rank) return at;
            at = goes_on ? other.next : other.previous;
        }
        ++tally.unfinished;
        return static_cast<u32>(index);
    }
};

}  // namespace voxelize
