// Finding out by hashes, with no sort, whether a mesh is closed and whether it may need repair.
#pragma once

#include "prepare/mesh_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

VX_HOST_DEVICE u64 mixed(u64 bits) {
    bits = (bits ^ bits >> 32) * 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ bits >> 29) * 0xBF58'476D'1CE4'E5B9;
    return bits ^ bits >> 32;
}

VX_HOST_DEVICE u64 hash_of(Point p) {
    const Vector<u64> parts = p.as<u32>().as<u64>();
    return mixed(mixed(parts.x << 32 | parts.y) + parts.z + 0x632B'E59B'D9B4'E019);
}

/// Adding zero makes -0 the same position as 0.
VX_HOST_DEVICE u64 hash_of(Real3 p) {
    return mixed(mixed(mixed(bits_as<u64>(p.x + 0.0) + 1) + bits_as<u64>(p.y + 0.0)) +
                 bits_as<u64>(p.z + 0.0));
}

struct Edge {
    Point from, to;
};

/// Gives each use of an edge a term, so that the terms of a closed edge cancel: by sum if its uses
/// must pair off by direction, and by exclusive or if they need only be even.
struct EdgeTerms {
    SnappedMesh mesh;
    Weights weights;
    bool by_parity;

    /// Calls `visit(edge, term, key)`, where the key is the same for both directions.
    template <class Visit>
    VX_HOST_DEVICE void for_each(u64 index, const Triangle& triangle, Visit visit) const {
        const i32 weight = weights.of(index, mesh.own_count());
        if (weight == 0) return;
        const auto use = [&](Point from, u64 from_hash, Point to, u64 to_hash) {
            if (from_hash == to_hash) return;
            const u64 key = mixed(least(from_hash, to_hash) + 3 * greatest(from_hash, to_hash));
            const bool forward = by_parity || (from_hash < to_hash) == (weight > 0);
            visit(weight > 0 ? Edge{from, to} : Edge{to, from}, forward ? key | 1 : 0 - (key | 1),
                  key >> 32);
        };
        const u64 a = hash_of(triangle.a);
        const u64 b = hash_of(triangle.b);
        const u64 c = hash_of(triangle.c);
        use(triangle.a, a, triangle.b, b);
        use(triangle.b, b, triangle.c, c);
        use(triangle.c, c, triangle.a, a);
    }
};

/// Over triangles. A `balance` of zero means closed; an open mesh has one chance in 2^63 of it.
struct SumEdges {
    struct Tally {
        u64 balance, parity;
        u64 area;     ///< In 1/65,536 of a voxel's face.
        u64 biggest;  ///< The bits of the largest triangle's area, then its index.

        VX_HOST_DEVICE void merge(const Tally& other) {
            balance += other.balance;
            parity ^= other.parity;
            area += other.area;
            biggest = greatest(biggest, other.biggest);
        }
    };

    EdgeTerms terms;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const Triangle triangle = terms.mesh.triangle(index);
        terms.for_each(index, triangle, [&](const Edge&, u64 term, u64) {
            tally.balance += term;
            tally.parity ^= term;
        });
        const float area = length(triangle.normal().as<float>()) / 2;
        tally.area += static_cast<u64>(area);
        tally.biggest = greatest(tally.biggest, u64{bits_as<u32>(area)} << 32 | index);
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        atomic_add(&total->balance, tally.balance);
        atomic_xor(&total->parity, tally.parity);
        atomic_add(&total->area, tally.area);
        atomic_max(&total->biggest, tally.biggest);
    }
};

/// Over triangles: the same sums in many buckets, of which only those with an open edge stay set.
struct BucketEdges {
    EdgeTerms terms;
    u64* buckets;
    u64 bucket_mask;

    VX_HOST_DEVICE void operator()(u64 index) const {
        terms.for_each(index, terms.mesh.triangle(index), [&](const Edge&, u64 term, u64 key) {
            u64* bucket = &buckets[key & bucket_mask];
            terms.by_parity ? atomic_xor(bucket, term) : atomic_add(bucket, term);
        });
    }
};

/// Over triangles: every use of an edge in such a bucket.
struct ListOpenEdges {
    EdgeTerms terms;
    const u64* buckets;
    u64 bucket_mask;
    ListView<Edge> edges;

    VX_HOST_DEVICE void operator()(u64 index) const {
        terms.for_each(index, terms.mesh.triangle(index), [&](const Edge& edge, u64, u64 key) {
            if (buckets[key & bucket_mask] != 0) edges.append(edge);
        });
    }
};

/// Over triangles: whether two use an edge in the same direction, as all that repair mends do.
/// The table holds short fingerprints, so it may say yes in vain.
///
/// It takes the uses that go up in the order of hashes, or with `downwards` the others. If the
/// `balance` is zero, each use has one against it, and the first half tells all.
struct FindRepeatedEdge {
    struct Tally {
        u64 repeats, balance;

        VX_HOST_DEVICE void merge(const Tally& other) {
            repeats += other.repeats;
            balance += other.balance;
        }
    };

    SourceMesh mesh;
    bool downwards;
    u32* table;
    u64 table_size;  ///< More than twice the triangles.
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 triangle, Tally& tally) const {
        const u64 a = hash_of(mesh.corner(triangle, 0));
        const u64 b = hash_of(mesh.corner(triangle, downwards ? 2 : 1));
        const u64 c = hash_of(mesh.corner(triangle, downwards ? 1 : 2));
        if (a == b || b == c || c == a) return;
        const auto key = [](u64 p, u64 q) { return mixed(least(p, q) + 3 * greatest(p, q)); };
        const u64 ab = key(a, b);
        const u64 bc = key(b, c);
        const u64 ca = key(c, a);
        tally.balance += (a < b ? ab : 0 - ab) + (b < c ? bc : 0 - bc) + (c < a ? ca : 0 - ca);
        // One or two of the three go up.
        const u64 first = a < b ? ab : b < c ? bc : ca;
        const u64 last = c < a ? ca : b < c ? bc : ab;
        if (!is_new(first) || (last != first && !is_new(last))) ++tally.repeats;
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        atomic_add(&total->repeats, tally.repeats);
        atomic_add(&total->balance, tally.balance);
    }

private:
    [[nodiscard]] VX_HOST_DEVICE bool is_new(u64 key) const {
        const u32 fingerprint = greatest(static_cast<u32>(key), 1U);
        for (auto slot = static_cast<u64>(u128{key} * table_size >> 64);;
             slot = slot + 1 == table_size ? 0 : slot + 1) {
            const u32 held = atomic_replace(&table[slot], 0U, fingerprint);
            if (held == 0 || held == fingerprint) return held == 0;
        }
    }
};

/// Over triangles: those with a corner further than snapping moves it from `reference`'s plane.
struct CountOffPlane {
    using Tally = Sum;

    SourceMesh mesh;
    Real3 per_voxel;
    u32 reference;
    u64* total;

    VX_HOST_DEVICE void operator()(u64 triangle, Tally& tally) const {
        const Real3 origin = mesh.corner(reference, 0);
        const auto local = [&](u64 of, u32 corner) {
            return (mesh.corner(of, corner) - origin) * per_voxel;
        };
        const Real3 normal = cross(local(reference, 1), local(reference, 2));
        const Real3 heights{dot(normal, local(triangle, 0)), dot(normal, local(triangle, 1)),
                            dot(normal, local(triangle, 2))};
        if (largest(magnitudes(heights)) > length(normal) / (2 * voxel_units)) ++tally.total;
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { atomic_add(total, tally.total); }
};

}  // namespace voxelize
