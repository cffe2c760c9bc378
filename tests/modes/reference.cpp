#include "modes/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/backends.hpp"

namespace voxelize::reference {
namespace {

using Whole = __int128_t;
template <class T>
using Triple = std::array<T, 3>;
using Exact = Triple<Whole>;
using Real = Triple<long double>;

template <class T>
Triple<T> minus(const Triple<T>& a, const Triple<T>& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

template <class T>
T inner(const Triple<T>& a, const Triple<T>& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

template <class T>
Triple<T> outer(const Triple<T>& a, const Triple<T>& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

template <class T>
Triple<T> normal_of(const Triple<Triple<T>>& t) {
    return outer(minus(t[1], t[0]), minus(t[2], t[0]));
}

Triple<Exact> snapped(const Mesh& mesh, std::size_t triangle) {
    Triple<Exact> t{};
    for (std::size_t i = 0; i < 9; ++i) {
        t[i / 3][i % 3] =
            std::llrint(256 * mesh.positions[3 * mesh.indices[3 * triangle + i / 3] + i % 3]);
    }
    return t;
}

/// The snapped triangle in voxels, seen from `point`.
Triple<Real> seen_from(const Mesh& mesh, std::size_t triangle, const Real& point) {
    Triple<Real> t{};
    for (std::size_t i = 0; i < 9; ++i) {
        t[i / 3][i % 3] =
            std::rint(256 * mesh.positions[3 * mesh.indices[3 * triangle + i / 3] + i % 3]) / 256 -
            point[i % 3];
    }
    return t;
}

Real nudged(const Vec3& point) { return {point[0] + 1e-6L, point[1] + 1e-10L, point[2] + 1e-14L}; }

struct Extremes {
    Exact lowest, highest;

    /// The layer that a point in a lattice plane goes to.
    [[nodiscard]] Whole layer(std::size_t axis, Whole plane, Whole normal) const {
        if (plane == lowest[axis]) return plane / 256;
        return plane / 256 - (plane == highest[axis] || normal > 0 ? 1 : 0);
    }
};

bool overlaps(const Triple<Exact>& t, const Index3& voxel, int margin, const Extremes& mesh) {
    const Exact normal = normal_of(t);
    const Exact middle{256 * voxel[0] + 128, 256 * voxel[1] + 128, 256 * voxel[2] + 128};
    Triple<Exact> p{minus(t[0], middle), minus(t[1], middle), minus(t[2], middle)};
    for (std::size_t axis = 0; axis < 3 && margin == 0; ++axis) {
        const Whole plane = t[0][axis];
        if (normal[axis] == 0 || plane % 256 != 0 || t[1][axis] != plane || t[2][axis] != plane)
            continue;
        if (mesh.layer(axis, plane, normal[axis]) != voxel[axis]) return false;
        for (Exact& corner : p) corner[axis] = 0;
    }
    const auto separates = [&](const Exact& axis) {
        Whole radius = 0;
        for (const Whole part : axis) radius += (part < 0 ? -part : part) * (128 + margin);
        const auto [low, high] =
            std::minmax({inner(axis, p[0]), inner(axis, p[1]), inner(axis, p[2])});
        return radius != 0 && (low >= radius || high <= -radius);
    };
    const Triple<Exact> units{Exact{1, 0, 0}, Exact{0, 1, 0}, Exact{0, 0, 1}};
    if (std::ranges::any_of(units, separates) || separates(normal)) return false;
    for (std::size_t i = 0; i < 9; ++i) {
        if (separates(outer(units[i / 3], minus(p[(i + 1) % 3], p[i % 3])))) return false;
    }
    return true;
}

bool holds_crossing(const Triple<Exact>& t, const Index3& voxel, std::size_t axis,
                    const Extremes& mesh) {
    const Exact normal = normal_of(t);
    if (normal[axis] == 0) return false;
    const int sign = normal[axis] > 0 ? 1 : -1;
    Exact point{256 * voxel[0] + 128, 256 * voxel[1] + 128, 256 * voxel[2] + 128};
    for (std::size_t i = 0; i < 3; ++i) {
        if (sign * outer(minus(t[(i + 1) % 3], t[i]), minus(point, t[i]))[axis] < 0) return false;
    }
    Triple<Whole> sides{};
    for (std::size_t end = 0; end < 2; ++end) {
        point[axis] = 256 * (voxel[axis] + static_cast<int>(end));
        sides[end] = sign * inner(normal, minus(point, t[0]));
        if (sides[end] == 0) return mesh.layer(axis, point[axis], normal[axis]) == voxel[axis];
    }
    return sides[0] < 0 && sides[1] > 0;
}

}  // namespace

std::vector<std::uint32_t> surface_counts(const Mesh& mesh, const Index3& dims, Mode mode) {
    Extremes extremes{snapped(mesh, 0)[0], snapped(mesh, 0)[0]};
    for (std::size_t i = 0; i < 9 * mesh.triangle_count(); ++i) {
        const Whole coordinate = snapped(mesh, i / 9)[i / 3 % 3][i % 3];
        extremes.lowest[i % 3] = std::min(extremes.lowest[i % 3], coordinate);
        extremes.highest[i % 3] = std::max(extremes.highest[i % 3], coordinate);
    }
    std::vector<std::uint32_t> counts(Box{{}, dims}.volume());
    for (std::size_t triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        const Triple<Exact> t = snapped(mesh, triangle);
        test::for_each_voxel(dims, [&](const Index3& voxel) {
            const auto crosses = [&](std::size_t axis) {
                return holds_crossing(t, voxel, axis, extremes);
            };
            const bool is_set =
                mode == Mode::thin
                    ? crosses(0) || crosses(1) || crosses(2)
                    : overlaps(t, voxel, mode == Mode::conservative ? 1 : 0, extremes);
            counts[test::offset_of(voxel, dims)] += is_set ? 1 : 0;
        });
    }
    return counts;
}

double winding_number(const Mesh& mesh, const Vec3& point) {
    double total = 0;
    for (std::size_t triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        const Triple<Real> t = seen_from(mesh, triangle, nudged(point));
        const Real r{std::sqrt(inner(t[0], t[0])), std::sqrt(inner(t[1], t[1])),
                     std::sqrt(inner(t[2], t[2]))};
        const long double below = r[0] * r[1] * r[2] + r[0] * inner(t[1], t[2]) +
                                  r[1] * inner(t[0], t[2]) + r[2] * inner(t[0], t[1]);
        total +=
            std::atan2(static_cast<double>(inner(t[0], normal_of(t))), static_cast<double>(below));
    }
    return total / (2 * std::numbers::pi);
}

int odd_rays(const Mesh& mesh, const Vec3& point) {
    Triple<int> crossings{};
    for (std::size_t triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        const Triple<Real> t = seen_from(mesh, triangle, nudged(point));
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const Real weights{outer(t[1], t[2])[axis], outer(t[2], t[0])[axis],
                               outer(t[0], t[1])[axis]};
            if (std::ranges::min(weights) * std::ranges::max(weights) <= 0) continue;
            if (inner(weights, Real{t[0][axis], t[1][axis], t[2][axis]}) / weights[0] < 0)
                ++crossings[axis];
        }
    }
    return crossings[0] % 2 + crossings[1] % 2 + crossings[2] % 2;
}

double distance(const Mesh& mesh, std::size_t triangle, const Vec3& point) {
    const Triple<Real> t = seen_from(mesh, triangle, {point[0], point[1], point[2]});
    const Real normal = normal_of(t);
    long double squared = HUGE_VALL;
    bool is_over_face = inner(normal, normal) > 0;
    for (std::size_t i = 0; i < 3; ++i) {
        const Real edge = minus(t[(i + 1) % 3], t[i]);
        const long double s = inner(edge, edge) > 0
                                  ? std::clamp(-inner(t[i], edge) / inner(edge, edge), 0.0L, 1.0L)
                                  : 0;
        const Real nearest{t[i][0] + s * edge[0], t[i][1] + s * edge[1], t[i][2] + s * edge[2]};
        squared = std::min(squared, inner(nearest, nearest));
        is_over_face = is_over_face && inner(outer(t[i], edge), normal) > 0;
    }
    if (is_over_face) squared = inner(normal, t[0]) * inner(normal, t[0]) / inner(normal, normal);
    return std::sqrt(static_cast<double>(squared));
}

double distance(const Mesh& mesh, const Vec3& point) {
    double nearest = HUGE_VAL;
    for (std::size_t triangle = 0; triangle < mesh.triangle_count(); ++triangle)
        nearest = std::min(nearest, distance(mesh, triangle, point));
    return nearest;
}

double volume(const Mesh& mesh) {
    long double total = 0;
    for (std::size_t triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        const Triple<Real> t = seen_from(mesh, triangle, {});
        total += inner(t[0], outer(t[1], t[2]));
    }
    return static_cast<double>(total / 6);
}

std::vector<std::uint8_t> enclosed(const std::vector<std::uint8_t>& surface, const Index3& dims) {
    std::vector<std::uint8_t> kept(surface.size(), 1);
    std::vector<Index3> pending;
    const auto enter = [&](const Index3& voxel) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (voxel[axis] < 0 || voxel[axis] >= dims[axis]) return;
        }
        const std::size_t at = test::offset_of(voxel, dims);
        if (surface[at] != 0 || kept[at] == 0) return;
        kept[at] = 0;
        pending.push_back(voxel);
    };
    test::for_each_voxel(dims, [&](const Index3& voxel) {
        if (std::ranges::min(voxel) == 0 || std::ranges::min(minus(dims, voxel)) == 1) enter(voxel);
    });
    while (!pending.empty()) {
        const Index3 voxel = pending.back();
        pending.pop_back();
        for (std::size_t side = 0; side < 6; ++side) {
            Index3 next = voxel;
            next[side / 2] += side % 2 == 0 ? -1 : 1;
            enter(next);
        }
    }
    return kept;
}

}  // namespace voxelize::reference
