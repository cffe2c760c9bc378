// Lock-free union-find. A set's root is its lowest member, whatever the order of the joins.
#pragma once

#include <vector>

#include "geometry/portable.hpp"

namespace voxelize {

struct UnionFind {
    /// How far below each node its parent is, so zeroed memory is a forest of roots.
    u32* drops;

    /// Halves the path on its way. A parent only ever moves lower.
    [[nodiscard]] VX_HOST_DEVICE u32 root_of(u32 node) const {
        for (u32 drop = relaxed_load(&drops[node]); drop != 0; drop = relaxed_load(&drops[node])) {
            const u32 further = relaxed_load(&drops[node - drop]);
            if (further != 0) atomic_max(&drops[node], drop + further);
            node -= drop + further;
        }
        return node;
    }

    /// Offers a node a lower parent, with no wait. The lowest stays, so the others must be joined
    /// to it in a later step.
    VX_HOST_DEVICE void hang(u32 node, u32 parent) const {
        atomic_max(&drops[node], node - parent);
    }

    /// A root is its own.
    [[nodiscard]] VX_HOST_DEVICE u32 parent_of(u32 node) const {
        return node - relaxed_load(&drops[node]);
    }

    VX_HOST_DEVICE void flatten(u32 node) const { hang(node, root_of(parent_of(node))); }

    VX_HOST_DEVICE void join(u32 a, u32 b) const {
        while (true) {
            a = root_of(a);
            b = root_of(b);
            if (a == b) return;
            const u32 low = least(a, b);
            const u32 high = greatest(a, b);
            const u32 drop = atomic_replace(&drops[high], 0U, high - low);
            if (drop == 0) return;
            // A relaxed load may have been stale, but this is not.
            a = low;
            b = high - drop;
        }
    }
};

/// One with its own memory, on the host.
class HostUnionFind : public UnionFind {
public:
    explicit HostUnionFind(std::size_t nodes) : UnionFind{}, memory_(nodes) {
        drops = memory_.data();
    }
    HostUnionFind(const HostUnionFind&) = delete;
    HostUnionFind& operator=(const HostUnionFind&) = delete;

private:
    std::vector<u32> memory_;
};

}  // namespace voxelize
