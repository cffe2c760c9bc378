// Telling from its indices that a mesh is closed parts which face outward, as most are.
#pragma once

#include "geometry/hash.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/sum_by_key.hpp"
#include "runtime/union_find.hpp"

namespace voxelize {

struct CleanTally {
    u64 flaws;
    u64 balance;
    u64 parts;
    u64 area;    ///< In 1/65,536 of a voxel's face.
    u64 volume;  ///< With a sign.

    VX_HOST_DEVICE void merge(const CleanTally& other) {
        flaws += other.flaws;
        balance += other.balance;
        parts += other.parts;
        area += other.area;
        volume += other.volume;
    }

    VX_HOST_DEVICE void commit_to(CleanTally* total) const {
        if (flaws != 0) atomic_add(&total->flaws, flaws);
        if (balance != 0) atomic_add(&total->balance, balance);
        if (parts != 0) atomic_add(&total->parts, parts);
        if (area != 0) atomic_add(&total->area, area);
        if (volume != 0) atomic_add(&total->volume, volume);
    }
};

struct PartSums {
    i64 volume;  ///< In 1/24,576 of a voxel.
    u64 area;

    VX_HOST_DEVICE static PartSums of(const Triangle& triangle) {
        const Vector<i64> normal = triangle.normal<i32, i64>();
        const i64 heights = i64{triangle.a.z} + triangle.b.z + triangle.c.z;
        return {static_cast<i64>((i128{normal.z} * heights + 2048) >> 12),
                static_cast<u64>(length(normal.as<float>()) / 2) + 1};
    }
};

/// Over triangles: counts as a flaw an edge that is used twice the same way. If the `balance` is
/// zero each use has one against it, so those that go up tell all.
struct CheckEdges {
    using Tally = CleanTally;

    SnappedMesh mesh;
    UnionFind parts;
    u32* table;      ///< Of short fingerprints, so it may see a flaw in vain.
    u64 table_size;  ///< More than twice the triangles.
    u64 spacing;     ///< Of the vertices' places in it, in 2^-24 slots.
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 triangle, Tally& tally) const {
        const u32 a = mesh.source.vertex_of(triangle, 0);
        const u32 b = mesh.source.vertex_of(triangle, 1);
        const u32 c = mesh.source.vertex_of(triangle, 2);
        const Triangle own{mesh.vertices[a].point, mesh.vertices[b].point, mesh.vertices[c].point};
        const Range box = own.bounds();
        // Further out, a volume might not fit.
        constexpr Point far{1 << 23, 1 << 23, 1 << 23};
        if (!Range{far * -1, far}.contains(box)) ++tally.flaws;
        const PartSums sums = PartSums::of(own);
        tally.volume += static_cast<u64>(sums.volume);
        tally.area += sums.area;
        if (a == b || b == c || c == a) return;
        tally.balance += term(a, b) + term(b, c) + term(c, a);
        // One or two of the three go up.
        const u64 first = a < b ? edge(a, b) : b < c ? edge(b, c) : edge(c, a);
        const u64 last = c < a ? edge(c, a) : b < c ? edge(b, c) : edge(a, b);
        if (!take(first) || (last != first && !take(last))) ++tally.flaws;
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { tally.commit_to(total); }

private:
    VX_HOST_DEVICE static u64 edge(u32 low, u32 high) { return u64{low} << 32 | high; }

    VX_HOST_DEVICE static u64 term(u32 from, u32 to) {
        const u64 key = mixed(edge(least(from, to), greatest(from, to)));
        return from < to ? key : 0 - key;
    }

    /// Whether it is new. The first tries are by its lower vertex's place, which neighbours have
    /// just brought into the cache.
    [[nodiscard]] VX_HOST_DEVICE bool take(u64 edge) const {
        const auto low = static_cast<u32>(edge >> 32);
        parts.hang(static_cast<u32>(edge), low);
        const u64 key = mixed(edge);
        const u32 fingerprint = static_cast<u32>(key) | 1;
        for (u64 tries = 0;; ++tries) {
            const u64 slot = tries < 4
                                 ? (low * spacing >> 24) + ((key >> 61) + tries) % 8
                                 : static_cast<u64>(u128{mixed(key + tries)} * table_size >> 64);
            const u32 held = atomic_replace(&table[slot], 0U, fingerprint);
            if (held == 0 || held == fingerprint) return held == 0;
        }
    }
};

/// Over vertices. After it, an edge whose ends are joined costs two loads.
struct FlattenParts {
    UnionFind parts;

    VX_HOST_DEVICE void operator()(u64 vertex) const { parts.flatten(static_cast<u32>(vertex)); }
};

/// Over every `stride`th triangle.
struct JoinCorners {
    SnappedMesh mesh;
    UnionFind parts;
    u64 stride;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 triangle = index * stride;
        const u32 a = mesh.source.vertex_of(triangle, 0);
        const u32 b = mesh.source.vertex_of(triangle, 1);
        const u32 c = mesh.source.vertex_of(triangle, 2);
        if (a == b || b == c || c == a) return;
        const Vector<u32> above{parts.parent_of(a), parts.parent_of(b), parts.parent_of(c)};
        if (a < b && above.x != above.y) parts.join(above.x, above.y);
        if (b < c && above.y != above.z) parts.join(above.y, above.z);
        if (c < a && above.z != above.x) parts.join(above.z, above.x);
    }
};

struct PartTerms {
    using Sums = PartSums;

    SnappedMesh mesh;
    UnionFind parts;

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 index) const {
        return {parts.root_of(mesh.source.vertex_of(index, 0)), PartSums::of(mesh.triangle(index))};
    }
};

/// Over vertices. One that no triangle uses counts as a part too.
struct CountRoots {
    using Tally = CleanTally;

    UnionFind parts;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 vertex, Tally& tally) const {
        if (parts.drops[vertex] == 0) ++tally.parts;
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { tally.commit_to(total); }
};

/// Over vertices, of which only roots have sums: a part that does not face outward is a flaw.
struct CheckParts {
    using Tally = CleanTally;

    const PartSums* sums;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 vertex, Tally& tally) const {
        if (sums[vertex].area == 0) return;
        ++tally.parts;
        if (sums[vertex].volume <= 0) ++tally.flaws;
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { tally.commit_to(total); }
};

}  // namespace voxelize
