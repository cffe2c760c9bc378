// Finding out by hashes, with no sort, whether a mesh is closed, and where it is not.
#pragma once

#include "geometry/brick.hpp"
#include "geometry/hash.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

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
        for_each_edge(triangle, [&](Point from, Point to, EdgeUse use) {
            if (use.key == 0) return;
            use.is_forward = by_parity || use.is_forward == (weight > 0);
            visit(weight > 0 ? Edge{from, to} : Edge{to, from}, use.term(), use.key >> 32);
        });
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
        if (terms.weights.of(index, terms.mesh.own_count()) != 0)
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

/// Over triangles: the same sums for each file of a merge.
struct SumFileEdges {
    EdgeTerms terms;
    const u64* file_starts;
    u64 files;
    u64* sums;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u64 own = 0;
        terms.for_each(index, terms.mesh.triangle(index), [&](const Edge&, u64 term, u64) {
            own = terms.by_parity ? own ^ term : own + term;
        });
        u64* const sum = &sums[upper_bound(file_starts, files, index) - 1];
        terms.by_parity ? atomic_xor(sum, own) : atomic_add(sum, own);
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
