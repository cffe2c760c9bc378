// The islands of a set of UVs, and their shores. Two triangles are on one island if they have one
// material, and share an edge both in space and in the texture.
#pragma once

#include "bvh/bvh.hpp"
#include "geometry/hash.hpp"
#include "prepare/mesh_views.hpp"
#include "runtime/step.hpp"
#include "runtime/union_find.hpp"

namespace voxelize {

/// A triangle's texture coordinates.
struct UvTriangle {
    Real3 u, v;

    VX_HOST_DEVICE UvTriangle(const float* uvs, u64 triangle) {
        const float* own = uvs + 6 * triangle;
        u = Float3{own[0], own[2], own[4]}.as<double>();
        v = Float3{own[1], own[3], own[5]}.as<double>();
    }

    [[nodiscard]] VX_HOST_DEVICE bool is_valid() const {
        return largest(magnitudes(u + v)) < 1e30 && sum(u + v) == sum(u + v);
    }

    /// Whether the triangle lies to the left of its edges.
    [[nodiscard]] VX_HOST_DEVICE bool turns_left() const {
        return (u.y - u.x) * (v.z - v.x) >= (v.y - v.x) * (u.z - u.x);
    }
};

/// The whole repeats of a texture that a triangle's corners are in, on one axis.
struct Repeats {
    double first, last;

    VX_HOST_DEVICE explicit Repeats(Real3 corners)
        : first(floor(-largest(corners * -1.0))),
          last(greatest(ceil(largest(corners)), first + 1)) {}

    [[nodiscard]] VX_HOST_DEVICE bool has_border(double from, double to) const {
        return from == to && (from == first || from == last);
    }
};

/// An edge that has its island on the left alone.
struct Shore {
    float from_u, from_v, to_u, to_v;
    u32 island;
};

/// Where a BVH of shores keeps a point: each island has a height of its own.
VX_HOST_DEVICE Point shore_point(double u, double v, u32 island) {
    const auto snapped = [](double at) {
        return static_cast<i32>(floor(clamped(at * 0x1p16, -0x1p29, 0x1p29)));
    };
    return {snapped(u), snapped(v), static_cast<i32>(mixed(island) >> 42)};
}

struct UvEdge {
    u64 key;
    u32 balance;         ///< Triangles on its one side, less those on the other.
    u32 inverse_lowest;  ///< Of those triangles.
};

/// A hash table of edges. What it holds does not depend on the order in which they come.
struct UvEdges {
    SourceMesh mesh;
    const float* uvs;
    const i32* materials;
    const u8* are_mapped;  ///< For each material, whether it uses these UVs.
    UvEdge* slots;         ///< Zeroed.
    u64 capacity;

    /// Calls `visit(edge, is_on_left, uvs, from, to)` for each edge, with its corners.
    template <class Visit>
    VX_HOST_DEVICE void for_each_of(u64 triangle, Visit visit) const {
        const i32 material = materials[triangle];
        const UvTriangle own(uvs, triangle);
        if (material < 0 || are_mapped[material] == 0 || !own.is_valid()) return;
        const auto hash = [&](i32 corner) {
            // Adding zero makes -0 the same as 0.
            const Real3 at = mesh.corner(triangle, static_cast<u32>(corner)) + 0.0;
            u64 bits = static_cast<u64>(material);
            for (i32 axis = 0; axis < 3; ++axis) bits = mixed(bits + bits_as<u64>(at[axis]));
            return mixed(mixed(bits + bits_as<u64>(own.u[corner] + 0.0)) +
                         bits_as<u64>(own.v[corner] + 0.0));
        };
        const Vector<u64> corners{hash(0), hash(1), hash(2)};
        VX_NO_UNROLL
        for (i32 from = 0; from < 3; ++from) {
            const i32 to = (from + 1) % 3;
            const EdgeUse use(corners[from], corners[to]);
            if (use.key != 0)
                visit(find(use.key), use.is_forward == own.turns_left(), own, from, to);
        }
    }

private:
    [[nodiscard]] VX_HOST_DEVICE UvEdge& find(u64 key) const {
        for (u64 slot = (key >> 1) % capacity;; slot = slot + 1 < capacity ? slot + 1 : 0) {
            const u64 held = atomic_replace(&slots[slot].key, u64{0}, key);
            if (held == 0 || held == key) return slots[slot];
        }
    }
};

/// Over triangles, as are the next two.
struct ListUvEdges {
    UvEdges edges;

    VX_HOST_DEVICE void operator()(u64 triangle) const {
        edges.for_each_of(triangle,
                          [&](UvEdge& edge, bool is_on_left, const UvTriangle&, i32, i32) {
                              atomic_add(&edge.balance, is_on_left ? 1U : ~0U);
                              atomic_max(&edge.inverse_lowest, ~static_cast<u32>(triangle));
                          });
    }
};

struct JoinIslands {
    UvEdges edges;
    UnionFind sets;
    u8* shore_edges;  ///< A bit for each edge.
    u32* shore_counts;

    VX_HOST_DEVICE void operator()(u64 triangle) const {
        u32 bits = 0;
        edges.for_each_of(triangle,
                          [&](UvEdge& edge, bool, const UvTriangle& own, i32 from, i32 to) {
                              // No footprint reaches past its triangle's repeats.
                              if (edge.balance == 0) {
                                  sets.join(static_cast<u32>(triangle), ~edge.inverse_lowest);
                              } else if (!Repeats(own.u).has_border(own.u[from], own.u[to]) &&
                                         !Repeats(own.v).has_border(own.v[from], own.v[to])) {
                                  bits |= 1U << from;
                              }
                          });
        shore_edges[triangle] = static_cast<u8>(bits);
        shore_counts[triangle] = count_bits(bits);
    }
};

struct ListShores {
    const float* uvs;
    UnionFind sets;
    const u8* shore_edges;
    const u64* offsets;
    u32* islands;
    Shore* shores;
    Triangle* outlines;  ///< The shores as a BVH takes them.

    VX_HOST_DEVICE void operator()(u64 triangle) const {
        const u32 island = islands[triangle] = sets.root_of(static_cast<u32>(triangle));
        const UvTriangle own(uvs, triangle);
        u64 next = offsets[triangle];
        for (u32 bits = shore_edges[triangle]; bits != 0; bits &= bits - 1, ++next) {
            const i32 corner = lowest_bit(bits);
            const i32 from = own.turns_left() ? corner : (corner + 1) % 3;
            const i32 to = own.turns_left() ? (corner + 1) % 3 : corner;
            shores[next] = {static_cast<float>(own.u[from]), static_cast<float>(own.v[from]),
                            static_cast<float>(own.u[to]), static_cast<float>(own.v[to]), island};
            const Point end = shore_point(own.u[to], own.v[to], island);
            outlines[next] = {shore_point(own.u[from], own.v[from], island), end, end};
        }
    }
};

/// Over triangles: how far each one's box in the texture is from the shores of its island, in the
/// units of `shore_point`. Most voxels then need not look for one.
struct MeasureClearances {
    const float* uvs;
    const u32* islands;
    BoxBvh bvh;
    u16* clearances;

    VX_HOST_DEVICE void operator()(u64 triangle) const {
        const UvTriangle own(uvs, triangle);
        clearances[triangle] = 0;
        if (!own.is_valid()) return;
        const Range box{
            shore_point(-largest(own.u * -1.0), -largest(own.v * -1.0), islands[triangle]),
            shore_point(largest(own.u), largest(own.v), islands[triangle])};
        i32 clearance = 2048;
        const auto gap_to = [&](const Range& other) {
            const Point gap = upper(other.low - box.high, box.low - other.high);
            return gap.z > 0 ? clearance : greatest(greatest(gap.x, gap.y), 0);
        };
        bvh.walk([&](const BoxNode& node) { return gap_to(node.box) < clearance; },
                 [&](const BvhLeaf& leaf) {
                     clearance = least(clearance, gap_to(leaf.triangle.bounds()));
                     return clearance == 0;
                 });
        clearances[triangle] = static_cast<u16>(clearance);
    }
};

/// A set of UVs, as steps see it.
struct UvSet {
    const float* uvs;  ///< Null if the mesh has none.
    const u32* islands;
    const u16* clearances;
    const Shore* shores;
    BoxBvh bvh;
};

}  // namespace voxelize
