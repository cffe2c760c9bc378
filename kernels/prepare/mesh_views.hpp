// The mesh as steps see it.
#pragma once

#include "geometry/triangle.hpp"

namespace voxelize {

/// The caller's arrays, in the back end's memory.
struct SourceMesh {
    const void* positions;
    bool is_double;
    u32 vertex_count;
    const u32* indices;
    u32 triangle_count;

    [[nodiscard]] VX_HOST_DEVICE Real3 vertex(u64 index) const {
        return is_double ? static_cast<const Real3*>(positions)[index]
                         : static_cast<const Float3*>(positions)[index].as<double>();
    }

    /// An index out of range reads the last vertex, until the check of it is back on the host.
    [[nodiscard]] VX_HOST_DEVICE u32 vertex_of(u64 triangle, u32 corner) const {
        return least(indices[3 * triangle + corner], vertex_count - 1);
    }

    [[nodiscard]] VX_HOST_DEVICE Real3 corner(u64 triangle, u32 corner) const {
        return vertex(vertex_of(triangle, corner));
    }

    [[nodiscard]] VX_HOST_DEVICE bool has_bad_index(u64 triangle) const {
        const u32* own = indices + 3 * triangle;
        return greatest(own[0], greatest(own[1], own[2])) >= vertex_count;
    }
};

/// What is wrong with a triangle or a vertex. Of several, the greatest is reported.
enum class Fault : u8 { none, too_far, not_finite, bad_index };

/// The greatest of these codes is the first faulty triangle's, and zero is none.
VX_HOST_DEVICE u64 fault_code(u64 triangle, Fault fault) {
    return fault == Fault::none ? 0 : ~triangle << 8 | static_cast<u64>(fault);
}

struct alignas(16) SnappedVertex {
    Point point;
    u32 fault;
};

/// The mesh's own triangles, then any that were added to close it.
struct SnappedMesh {
    SourceMesh source;
    const SnappedVertex* vertices;
    const Triangle* added;
    u32 added_count;

    [[nodiscard]] VX_HOST_DEVICE u32 own_count() const { return source.triangle_count; }
    [[nodiscard]] VX_HOST_DEVICE u64 count() const { return u64{own_count()} + added_count; }

    VX_HOST_DEVICE Triangle own_triangle(u64 index, Fault& fault) const {
        const SnappedVertex a = vertices[source.vertex_of(index, 0)];
        const SnappedVertex b = vertices[source.vertex_of(index, 1)];
        const SnappedVertex c = vertices[source.vertex_of(index, 2)];
        fault = source.has_bad_index(index)
                    ? Fault::bad_index
                    : static_cast<Fault>(greatest(a.fault, greatest(b.fault, c.fault)));
        return {a.point, b.point, c.point};
    }

    [[nodiscard]] VX_HOST_DEVICE Triangle triangle(u64 index) const {
        Fault unused{};
        return index < own_count() ? own_triangle(index, unused) : added[index - own_count()];
    }
};

/// How each triangle counts towards the inside. For the winding number: 1, -1 if repair turned it,
/// or 0. For parity: one bit for each axis whose rays it flips.
struct Weights {
    const std::int8_t* own;    ///< Null if all have `usual`.
    const std::int8_t* added;  ///< Null if none counts.
    i32 usual;

    [[nodiscard]] VX_HOST_DEVICE i32 of(u64 triangle, u32 own_count) const {
        if (triangle < own_count) return own != nullptr ? own[triangle] : usual;
        return added != nullptr ? added[triangle - own_count] : 0;
    }
};

/// Bounds that grow by atomic maxima, coded so that zeroed memory is the empty range.
struct RangeTally {
    Vector<u32> inverse_low, high;

    VX_HOST_DEVICE void add(const Range& range) {
        merge({Vector<u32>{bias, bias, bias} - range.low.as<u32>(), range.high.as<u32>() + bias});
    }

    VX_HOST_DEVICE void merge(const RangeTally& other) {
        inverse_low = upper(inverse_low, other.inverse_low);
        high = upper(high, other.high);
    }

    VX_HOST_DEVICE void commit_to(RangeTally* total) const {
        atomic_max(&total->inverse_low.x, inverse_low.x);
        atomic_max(&total->inverse_low.y, inverse_low.y);
        atomic_max(&total->inverse_low.z, inverse_low.z);
        atomic_max(&total->high.x, high.x);
        atomic_max(&total->high.y, high.y);
        atomic_max(&total->high.z, high.z);
    }

    [[nodiscard]] VX_HOST_DEVICE Range range() const {
        return {(Vector<u32>{bias, bias, bias} - inverse_low).as<i32>(), (high - bias).as<i32>()};
    }

private:
    static constexpr u32 bias = 0x7FFF'FFFF;
};

}  // namespace voxelize
