// Vectors and affine transforms in doubles.
#pragma once

#include <cmath>
#include <voxelize/types.hpp>

namespace voxelize {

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

inline double norm(const Vec3& a) { return std::hypot(a[0], a[1], a[2]); }

struct Transform {
    std::array<Vec3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< Where x, y and z go.
    Vec3 offset{};

    [[nodiscard]] constexpr Vec3 direction(const Vec3& v) const {
        return sum(sum(scaled(axes[0], v[0]), scaled(axes[1], v[1])), scaled(axes[2], v[2]));
    }

    [[nodiscard]] constexpr Vec3 point(const Vec3& p) const { return sum(direction(p), offset); }

    bool operator==(const Transform&) const = default;

    [[nodiscard]] constexpr double determinant() const {
        return dot(cross(axes[0], axes[1]), axes[2]);
    }

    [[nodiscard]] constexpr bool mirrors() const { return determinant() < 0; }

    /// Whether it flattens space but for rounding, or is not finite.
    [[nodiscard]] bool is_singular() const {
        const double size = norm(axes[0]) * norm(axes[1]) * norm(axes[2]);
        return !std::isnormal(size) || std::abs(determinant()) < 1e-12 * size ||
               !std::isfinite(norm(offset));
    }

    /// What maps normals: the transpose of the inverse.
    [[nodiscard]] Transform for_normals() const {
        Transform normals;
        for (std::size_t i = 0; i < 3; ++i) {
            // With a length of 1, a plain scale gives its reciprocal exactly.
            Vec3 across = cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
            const double length = norm(across);
            for (double& part : across) part /= length;
            normals.axes[i] = scaled(across, 1 / dot(across, axes[i]));
        }
        return normals;
    }

    [[nodiscard]] Transform inverse() const {
        const auto rows = for_normals().axes;
        Transform back;
        for (std::size_t i = 0; i < 3; ++i) back.axes[i] = {rows[0][i], rows[1][i], rows[2][i]};
        back.offset = scaled(back.direction(offset), -1);
        return back;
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

constexpr Transform scaling(const Vec3& by) {
    return {{{{by[0], 0, 0}, {0, by[1], 0}, {0, 0, by[2]}}}};
}

constexpr Transform scaling(double by) { return scaling({by, by, by}); }

/// From LPS to RAS, and back.
inline constexpr Transform other_patient_space = scaling({-1, -1, 1});

constexpr Transform to_transform(const Matrix4& m) {
    const auto column = [&](std::size_t i) { return Vec3{m[0][i], m[1][i], m[2][i]}; };
    return {{column(0), column(1), column(2)}, column(3)};
}

constexpr Matrix4 to_matrix(const Transform& transform) {
    const auto& [x, y, z] = transform.axes;
    Matrix4 m = identity_matrix;
    // Adding zero turns -0 into 0.
    for (std::size_t i = 0; i < 3; ++i) {
        m[i] = {x[i] + 0.0, y[i] + 0.0, z[i] + 0.0, transform.offset[i] + 0.0};
    }
    return m;
}

}  // namespace voxelize
