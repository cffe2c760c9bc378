// How faces join: into regions that may be copies of one another, then into patches and bodies.
#pragma once

#include "runtime/pairs.hpp"
#include "runtime/step.hpp"
#include "runtime/sum_by_key.hpp"
#include "runtime/union_find.hpp"
#include "topology/faces.hpp"

namespace voxelize {

/// Over faces. A use's value is twice its face, plus one if it goes forward.
struct ListUses {
    SnappedMesh mesh;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 face) const {
        const Triangle triangle = mesh.triangle(face);
        u64 at = 3 * face;
        for_each_edge(triangle, [&](Point, Point, const EdgeUse& use) {
            // Even keys are no edge's.
            pairs.keys[at] = has_three_corners(triangle) ? use.key : 2 * at;
            pairs.values[at++] = static_cast<u32>(2 * face + (use.is_forward ? 1 : 0));
        });
    }
};

/// Over uses. A region goes on across edges of its own. On a double-sided shell that is one side of
/// one polygon, however it was cut into triangles.
struct JoinRegions {
    SnappedMesh mesh;
    SortedPairs uses;
    UnionFind regions;
    u32* links;
    u32* folds;  ///< For each face, its edges where the only other face turns back over it.

    VX_HOST_DEVICE void operator()(u64 index) const {
        if (uses.end_of_run(index) != index + 2) return;
        const u32 first = uses.values[index];
        const u32 second = uses.values[index + 1];
        if ((first ^ second) % 2 == 0) return;
        const Float3 a = scaled_normal(mesh.triangle(first / 2));
        const Float3 b = scaled_normal(mesh.triangle(second / 2));
        const bool folds_back = dot(a, b) < -0.9F * length(a) * length(b);
        if (folds_back) {
            atomic_add(&folds[first / 2], 1U);
            atomic_add(&folds[second / 2], 1U);
            return;
        }
        regions.join(first / 2, second / 2);
        atomic_add(&links[first / 2], 1U);
    }
};

struct RegionSums {
    u64 outline;
    Vector<i64> area_vector;
    i64 area;
    i64 unlinked;  ///< Faces less links, which is 1 if there is no inner vertex.
    i64 folds;
    i64 bulge;  ///< The volume between its faces and the middle of the first, without signs.
};

struct RegionTerms {
    using Sums = RegionSums;

    SnappedMesh mesh;
    UnionFind regions;
    const u32* links;
    const u32* folds;

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 face) const {
        const Triangle triangle = mesh.triangle(face);
        const Float3 normal = scaled_normal(triangle);
        const u32 root = regions.root_of(static_cast<u32>(face));
        const Triangle first = mesh.triangle(root);
        const Point middle = (first.a + first.b + first.c) / 3;
        return {root,
                {outline_of(triangle), normal.as<i64>(), static_cast<i64>(length(normal)),
                 i64{1} - links[face], folds[face],
                 root == face ? 0 : magnitude(volume_from(middle, triangle))}};
    }
};

/// Over faces. Regions with one outline are copies if they are polygons: flat, or a little bent
/// with no inner vertex. The two halves of a ball are not, nor those of a thin closed part, which
/// fold into one another and are apart by more than rounding.
struct KeyRegions {
    /// A bulge over an area is a height in 2^16 units. This is 2^-18 of the mesh's size.
    static constexpr i64 area_per_flat_bulge = 32;

    const RegionSums* sums;
    PairArrays pairs;

    VX_HOST_DEVICE void operator()(u64 face) const {
        const RegionSums own = sums[face];
        const double least_flatness = own.unlinked == 1 ? 0.7 : 0.9999;
        const bool is_half = own.folds != 0 && own.bulge > own.area / area_per_flat_bulge + 2;
        const bool is_polygon = own.outline != 0 && !is_half &&
                                length(own.area_vector.as<double>()) + 4 >=
                                    least_flatness * static_cast<double>(own.area);
        pairs.keys[face] = is_polygon ? mixed(least(own.outline, 0 - own.outline)) | 1 : 2 * face;
        pairs.values[face] = static_cast<u32>(face);
    }
};

/// Over the sorted regions. The first of its copies stays.
struct FindCopies {
    SortedPairs regions;
    const RegionSums* sums;
    Copy* copies;

    VX_HOST_DEVICE void operator()(u64 index) const {
        const u64 end = regions.end_of_run(index);
        if (end == index) return;
        const u32 first = regions.values[index];
        Copy kind = Copy::only;
        for (u64 at = index + 1; at < end; ++at) {
            const u32 other = regions.values[at];
            copies[other] = Copy::dropped;
            kind = greatest(kind, sums[other].outline == sums[first].outline ? Copy::repeated
                                                                             : Copy::two_sided);
        }
        copies[first] = kind;
    }
};

/// Over uses. `sides` has two nodes for each face, so that a patch's direction can follow from
/// one's.
struct JoinPatches {
    SortedPairs uses;
    UnionFind regions;
    const Copy* copies;
    UnionFind sides, bodies;

    VX_HOST_DEVICE void operator()(u64 index) const {
        u32 kept = 0;
        u32 first = 0;
        u32 last = 0;
        for (u64 at = index, end = uses.end_of_run(index); at < end; ++at) {
            const u32 use = uses.values[at];
            if (at != index) bodies.join(uses.values[index] / 2, use / 2);
            if (copies[regions.root_of(use / 2)] == Copy::dropped) continue;
            (kept++ == 0 ? first : last) = use;
        }
        if (kept != 2) return;
        // Faces that agree use their edge in opposite directions.
        const u32 disagree = (first ^ last ^ 1) % 2;
        sides.join(first & ~1U, (last & ~1U) + disagree);
        sides.join(first | 1, (last | 1) - disagree);
    }
};

/// Over faces.
struct DescribeFaces {
    struct Tally {
        u64 kept, area, patches;

        VX_HOST_DEVICE void merge(const Tally& other) {
            kept += other.kept;
            area += other.area;
            patches += other.patches;
        }
    };

    SnappedMesh mesh;
    UnionFind regions;
    const Copy* copies;
    UnionFind sides, bodies;
    Face* faces;
    std::int8_t* is_kept;
    std::int8_t* is_distinct;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        const auto face = static_cast<u32>(index);
        const Triangle triangle = mesh.triangle(face);
        const Copy copy =
            has_three_corners(triangle) ? copies[regions.root_of(face)] : Copy::collapsed;
        const u32 side = sides.root_of(2 * face);
        faces[face] = {side / 2, bodies.root_of(face),
                       static_cast<std::int8_t>(side % 2 == 0 ? 1 : -1), copy};
        is_kept[face] = faces[face].is_kept() ? 1 : 0;
        is_distinct[face] = copy == Copy::dropped ? 0 : copy == Copy::two_sided ? -1 : 1;
        if (faces[face].is_kept())
            tally.merge({1, static_cast<u64>(area_of(triangle)), side / 2 == face ? 1U : 0U});
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        atomic_add(&total->kept, tally.kept);
        atomic_add(&total->area, tally.area);
        atomic_add(&total->patches, tally.patches);
    }
};

struct PatchTerms {
    using Sums = PatchSums;

    SnappedMesh mesh;
    const Face* faces;
    i32 up;

    VX_HOST_DEVICE Keyed<Sums> operator()(u64 index) const {
        const Face face = faces[index];
        if (!face.is_kept()) return {face.patch, {}};
        const Triangle triangle = mesh.triangle(index);
        const i64 area = area_of(triangle);
        const Vector<i64> normal = scaled_normal(triangle).as<i64>();
        const bool is_two_sided = face.copy == Copy::two_sided;
        return {face.patch,
                {outline_of(triangle) * static_cast<u64>(i64{face.sign}), area,
                 is_two_sided ? 0 : face.sign * area, is_two_sided ? area : 0,
                 face.sign * volume_from(mesh.triangle(face.patch).a, triangle),
                 normal * i64{face.sign}, magnitude(normal[up])}};
    }
};

}  // namespace voxelize
