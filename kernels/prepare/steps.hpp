// Moving, measuring and snapping the mesh.
#pragma once

#include "prepare/mesh_views.hpp"
#include "runtime/step.hpp"

namespace voxelize {

VX_HOST_DEVICE bool is_finite(Real3 v) {
    return v - v == Real3{0, 0, 0};
}  // NOLINT(misc-redundant-expression)

/// Over vertices. It rounds as `Transform::point` does.
struct TransformVertices {
    SourceMesh mesh;
    Vector<Real3> axes;
    Real3 offset;
    Real3* moved;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        const Real3 own = mesh.vertex(vertex);
        moved[vertex] = axes.x * own.x + axes.y * own.y + axes.z * own.z + offset;
    }
};

/// Over corners: each triangle's last two change places.
struct ReverseTriangles {
    const u32* from;
    u32* to;

    VX_HOST_DEVICE void operator()(u64 corner) const {
        to[corner] = from[corner - corner % 3 + (3 - corner % 3) % 3];
    }
};

/// Over triangles: the bounds of the vertices that they use.
struct MeasureMesh {
    /// An integer that sorts as the number does, and is never zero.
    VX_HOST_DEVICE static u64 ordered(double number) {
        const u64 bits = bits_as<u64>(number);
        return bits >> 63 != 0 ? ~bits : bits | u64{1} << 63;
    }

    VX_HOST_DEVICE static double number_of(u64 ordered) {
        return bits_as<double>(ordered >> 63 != 0 ? ordered ^ u64{1} << 63 : ~ordered);
    }

    struct Tally {
        u64 negated_low[3], high[3];
        u64 fault;

        VX_HOST_DEVICE void merge(const Tally& other) {
            VX_UNROLL
            for (i32 axis = 0; axis < 3; ++axis) {
                negated_low[axis] = greatest(negated_low[axis], other.negated_low[axis]);
                high[axis] = greatest(high[axis], other.high[axis]);
            }
            fault = greatest(fault, other.fault);
        }
    };

    SourceMesh mesh;
    Tally* total;

    VX_HOST_DEVICE void operator()(u64 triangle, Tally& tally) const {
        const Real3 a = mesh.corner(triangle, 0);
        const Real3 b = mesh.corner(triangle, 1);
        const Real3 c = mesh.corner(triangle, 2);
        const Real3 low = lower(a, lower(b, c));
        const Real3 high = upper(a, upper(b, c));
        Fault fault =
            is_finite(a) && is_finite(b) && is_finite(c) ? Fault::none : Fault::not_finite;
        if (mesh.has_bad_index(triangle)) fault = Fault::bad_index;
        tally.merge({{ordered(-low.x), ordered(-low.y), ordered(-low.z)},
                     {ordered(high.x), ordered(high.y), ordered(high.z)},
                     fault_code(triangle, fault)});
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const {
        VX_UNROLL
        for (i32 axis = 0; axis < 3; ++axis) {
            atomic_max(&total->negated_low[axis], tally.negated_low[axis]);
            atomic_max(&total->high[axis], tally.high[axis]);
        }
        if (tally.fault != 0) atomic_max(&total->fault, tally.fault);
    }
};

/// Over vertices. A faulty one matters only if a triangle uses it.
struct SnapVertices {
    SourceMesh mesh;
    Real3 origin, voxel_size, units_per_length;
    bool is_product_exact;  ///< As it is where voxels' sides are powers of two.
    SnappedVertex* snapped;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        const Real3 position = mesh.vertex(vertex);
        // A product is within 2^-20 of the quotient, so only near a tie can it round otherwise.
        const Real3 rough = (position - origin) * units_per_length;
        const Real3 nearest{rint(rough.x), rint(rough.y), rint(rough.z)};
        const bool is_clear =
            sum(magnitudes(nearest)) < max_coordinate &&
            largest(magnitudes(rough - nearest)) < (is_product_exact ? 1 : 0.4999);
        snapped[vertex] = is_clear ? SnappedVertex{nearest.as<i32>(), 0} : by_division(position);
    }

private:
    [[nodiscard]] VX_HOST_DEVICE SnappedVertex by_division(Real3 position) const {
        const Real3 units{snap_coordinate(position.x, origin.x, voxel_size.x),
                          snap_coordinate(position.y, origin.y, voxel_size.y),
                          snap_coordinate(position.z, origin.z, voxel_size.z)};
        Fault fault = largest(magnitudes(units)) <= max_coordinate ? Fault::none : Fault::too_far;
        if (!is_finite(position)) fault = Fault::not_finite;
        return {fault == Fault::none ? units.as<i32>() : Point{0, 0, 0}, static_cast<u32>(fault)};
    }
};

/// Over vertices.
struct MoveVertices {
    const SnappedVertex* from;
    i32 scale;
    Point shift;
    SnappedVertex* to;

    VX_HOST_DEVICE void operator()(u64 vertex) const {
        // One that no triangle uses may be too far out for this.
        const Vector<i64> moved = from[vertex].point.as<i64>() * scale + shift.as<i64>();
        to[vertex] = {moved.as<i32>(), from[vertex].fault};
    }
};

/// Over triangles.
struct BoundTriangles {
    using Tally = RangeTally;

    SnappedMesh mesh;
    RangeTally* total;

    VX_HOST_DEVICE void operator()(u64 index, Tally& tally) const {
        tally.add(mesh.triangle(index).bounds());
    }

    VX_HOST_DEVICE void commit(const Tally& tally) const { tally.commit_to(total); }
};

}  // namespace voxelize
