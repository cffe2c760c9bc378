// Vectors and affine transforms in doubles.
#pragma once

#include <voxelize/types.hpp>

namespace voxelize::reading {

constexpr Vec3 sum(const Vec3& a, const Vec3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

constexpr Vec3 difference(const Vec3& a, const Vec3& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

constexpr Vec3 scaled(const Vec3& a, double by) { return {a[0] * by, a[1] * by, a[2] * by}; }

constexpr double dot(const Vec3& a, const Vec3& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

struct Transform {
    std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< Where x, y and z go.
    Vec3 offset{};

    [[nodiscard]] constexpr Vec3 direction(const Vec3& v) const {
        return sum(sum(scaled(axes[0], v[0]), scaled(axes[1], v[1])), scaled(axes[2], v[2]));
    }

    [[nodiscard]] constexpr Vec3 point(const Vec3& p) const { return sum(direction(p), offset); }

    [[nodiscard]] constexpr bool mirrors() const {
        return dot(cross(axes[0], axes[1]), axes[2]) < 0;
    }

    /// For blending, which starts from axes of zero.
    constexpr void add(const Transform& other, double weight) {
        for (std::size_t i = 0; i < 3; ++i) axes[i] = sum(axes[i], scaled(other.axes[i], weight));
        offset = sum(offset, scaled(other.offset, weight));
    }

    /// `inner` is applied first.
    [[nodiscard]] constexpr Transform operator*(const Transform& inner) const {
        return {{direction(inner.axes[0]), direction(inner.axes[1]), direction(inner.axes[2])},
                point(inner.offset)};
    }
};

}  // namespace voxelize::reading
