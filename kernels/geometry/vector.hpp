// Three numbers with named members, which a GPU keeps in registers.
#pragma once

#include "geometry/portable.hpp"

namespace voxelize {

template <class T>
struct Vector {
    T x, y, z;

    template <class U>
    [[nodiscard]] VX_HOST_DEVICE Vector<U> as() const {
        return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
    }

    VX_HOST_DEVICE T operator[](i32 axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

    friend VX_HOST_DEVICE Vector operator+(Vector a, Vector b) {
        return {a.x + b.x, a.y + b.y, a.z + b.z};
    }
    friend VX_HOST_DEVICE Vector operator-(Vector a, Vector b) {
        return {a.x - b.x, a.y - b.y, a.z - b.z};
    }
    friend VX_HOST_DEVICE Vector operator*(Vector a, Vector b) {
        return {a.x * b.x, a.y * b.y, a.z * b.z};
    }
    friend VX_HOST_DEVICE Vector operator+(Vector a, T b) { return {a.x + b, a.y + b, a.z + b}; }
    friend VX_HOST_DEVICE Vector operator-(Vector a, T b) { return {a.x - b, a.y - b, a.z - b}; }
    friend VX_HOST_DEVICE Vector operator*(Vector a, T b) { return {a.x * b, a.y * b, a.z * b}; }
    friend VX_HOST_DEVICE Vector operator/(Vector a, T b) { return {a.x / b, a.y / b, a.z / b}; }
    friend VX_HOST_DEVICE Vector operator>>(Vector a, i32 b) {
        return {a.x >> b, a.y >> b, a.z >> b};
    }
    friend VX_HOST_DEVICE bool operator==(Vector a, Vector b) {
        return a.x == b.x && a.y == b.y && a.z == b.z;
    }
};

/// A snapped position, or the index of a voxel or a brick.
using Point = Vector<i32>;
using Real3 = Vector<double>;
using Float3 = Vector<float>;

template <class T>
VX_HOST_DEVICE T dot(Vector<T> a, Vector<T> b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
VX_HOST_DEVICE Vector<T> cross(Vector<T> a, Vector<T> b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

VX_HOST_DEVICE float fused_dot(Float3 a, Float3 b) {
    return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
}

/// True to 1e-5, and the same on every processor, which their own quick ones are not.
VX_HOST_DEVICE float inverse_root(float squared) {
    float guess = bits_as<float>(0x5F37'5A86 - (bits_as<u32>(squared) >> 1));
    guess *= fmaf(-0.5F * squared * guess, guess, 1.5F);
    return guess * fmaf(-0.5F * squared * guess, guess, 1.5F);
}

VX_HOST_DEVICE double length(Real3 v) { return sqrt(dot(v, v)); }
VX_HOST_DEVICE float length(Float3 v) { return sqrtf(dot(v, v)); }

template <class T>
VX_HOST_DEVICE Vector<T> lower(Vector<T> a, Vector<T> b) {
    return {least(a.x, b.x), least(a.y, b.y), least(a.z, b.z)};
}

template <class T>
VX_HOST_DEVICE Vector<T> upper(Vector<T> a, Vector<T> b) {
    return {greatest(a.x, b.x), greatest(a.y, b.y), greatest(a.z, b.z)};
}

template <class T>
VX_HOST_DEVICE Vector<T> magnitudes(Vector<T> v) {
    return {magnitude(v.x), magnitude(v.y), magnitude(v.z)};
}

template <class T>
VX_HOST_DEVICE T largest(Vector<T> v) {
    return greatest(v.x, greatest(v.y, v.z));
}

template <class T>
VX_HOST_DEVICE T sum(Vector<T> v) {
    return v.x + v.y + v.z;
}

/// The axis of the largest member.
template <class T>
VX_HOST_DEVICE i32 largest_axis(Vector<T> v) {
    return v.z >= v.x && v.z >= v.y ? 2 : v.y >= v.x ? 1 : 0;
}

/// The same vector with the axes turned so that `axis` comes last. Handedness is kept.
template <class T>
VX_HOST_DEVICE Vector<T> with_last_axis(Vector<T> v, i32 axis) {
    return axis == 2 ? v : axis == 1 ? Vector<T>{v.z, v.x, v.y} : Vector<T>{v.y, v.z, v.x};
}

/// Undoes `with_last_axis`.
template <class T>
VX_HOST_DEVICE Vector<T> from_last_axis(Vector<T> v, i32 axis) {
    return with_last_axis(v, axis == 2 ? 2 : 1 - axis);
}

/// The points from `low` to `high`, both included.
struct Range {
    Point low, high;

    [[nodiscard]] VX_HOST_DEVICE bool empty() const {
        return low.x > high.x || low.y > high.y || low.z > high.z;
    }
    [[nodiscard]] VX_HOST_DEVICE Point size() const { return high - low + 1; }
    [[nodiscard]] VX_HOST_DEVICE u64 volume() const {
        const Vector<u64> sides = size().as<u64>();
        return empty() ? 0 : sides.x * sides.y * sides.z;
    }
    /// The range must not be empty.
    [[nodiscard]] VX_HOST_DEVICE bool contains(Point p) const {
        return lower(upper(p, low), high) == p;
    }
    [[nodiscard]] VX_HOST_DEVICE bool contains(const Range& other) const {
        return other.low.x >= low.x && other.low.y >= low.y && other.low.z >= low.z &&
               other.high.x <= high.x && other.high.y <= high.y && other.high.z <= high.z;
    }

    friend VX_HOST_DEVICE Range operator&(const Range& a, const Range& b) {
        return {upper(a.low, b.low), lower(a.high, b.high)};
    }
};

template <class Visit>
VX_HOST_DEVICE void for_each_point(const Range& range, Visit visit) {
    for (i32 x = range.low.x; x <= range.high.x; ++x) {
        for (i32 y = range.low.y; y <= range.high.y; ++y) {
            // These loops are short, so unrolling costs more than it saves.
            VX_NO_UNROLL
            for (i32 z = range.low.z; z <= range.high.z; ++z) visit(Point{x, y, z});
        }
    }
}

/// Every `stride`th from the `first`. It is one flat loop, since a warp's threads wait for the
/// longest of each nested one.
template <class Visit>
VX_HOST_DEVICE void for_each_point(const Range& range, u32 first, u32 stride, Visit visit) {
    if (range.empty()) return;
    Point at = range.low;
    for (u32 steps = first;; steps = stride) {
        VX_NO_UNROLL
        for (; steps > 0; --steps) {
            at = at.z < range.high.z   ? Point{at.x, at.y, at.z + 1}
                 : at.y < range.high.y ? Point{at.x, at.y + 1, range.low.z}
                                       : Point{at.x + 1, range.low.y, range.low.z};
        }
        if (at.x > range.high.x) return;
        visit(at);
    }
}

}  // namespace voxelize
