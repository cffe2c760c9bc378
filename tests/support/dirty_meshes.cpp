#include "support/dirty_meshes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace voxelize::test {
namespace {

/// From 0 up to 1, and the same with every standard library.
double share_from(std::mt19937& engine) { return static_cast<double>(engine()) * 0x1p-32; }

Mesh quad(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
    return joined(triangle(a, b, c), triangle(a, c, d));
}

}  // namespace

Mesh sheet(double z, double low, double high) {
    return quad({low, low, z}, {high, low, z}, {high, high, z}, {low, high, z});
}

Mesh ball(const Vec3& centre, double radius, int rings) {
    const auto point = [&](int ring, int step) -> Vec3 {
        const double polar = std::numbers::pi * ring / rings;
        const double around = std::numbers::pi * (step % (2 * rings)) / rings;
        const double width = ring % rings == 0 ? 0 : radius * std::sin(polar);
        return {centre[0] + width * std::cos(around), centre[1] + width * std::sin(around),
                centre[2] + radius * std::cos(polar)};
    };
    Mesh mesh;
    for (int ring = 0; ring < rings; ++ring) {
        for (int step = 0; step < 2 * rings; ++step) {
            const Vec3 from = point(ring, step);
            const Vec3 to = point(ring + 1, step + 1);
            if (ring + 1 < rings) append_mesh(mesh, triangle(from, point(ring + 1, step), to));
            if (ring > 0) append_mesh(mesh, triangle(from, to, point(ring, step + 1)));
        }
    }
    return mesh;
}

Mesh cards(int count, double side) {
    std::mt19937 engine(1);
    Mesh mesh;
    for (int i = 0; i < count; ++i) {
        const double up = 2 * share_from(engine) - 1;
        const double out = std::sqrt(1 - up * up);
        const double around = 2 * std::numbers::pi * share_from(engine);
        const double spin = 2 * std::numbers::pi * share_from(engine);
        const Vec3 east{-std::sin(around), std::cos(around), 0};
        const Vec3 north{-up * std::cos(around), -up * std::sin(around), out};
        Vec3 centre{};
        for (double& coordinate : centre) coordinate = 0.8 * share_from(engine) - 0.4;
        const auto corner = [&](int quarter) {
            const double angle = spin + quarter * std::numbers::pi / 2;
            Vec3 at = centre;
            for (std::size_t axis = 0; axis < 3; ++axis)
                at[axis] += side / std::numbers::sqrt2 *
                            (east[axis] * std::cos(angle) + north[axis] * std::sin(angle));
            return at;
        };
        append_mesh(mesh, quad(corner(0), corner(1), corner(2), corner(3)));
    }
    return mesh;
}

Mesh both_sides(const Mesh& mesh) { return joined(mesh, turned_inward(mesh)); }

Mesh part_of(const Mesh& mesh, const std::function<bool(std::size_t)>& keeps) {
    Mesh part{.positions = mesh.positions};
    for (std::size_t i = 0; i < mesh.triangle_count(); ++i) {
        if (keeps(i)) std::copy_n(&mesh.indices[3 * i], 3, std::back_inserter(part.indices));
    }
    return part;
}

Mesh some_of(const Mesh& mesh, double share, unsigned seed) {
    std::mt19937 engine(seed);
    return part_of(mesh, [&](std::size_t) { return share_from(engine) < share; });
}

Mesh some_turned(const Mesh& mesh, double share, unsigned seed) {
    std::mt19937 engine(seed);
    Mesh turned = mesh;
    for (std::size_t i = 0; i < turned.indices.size(); i += 3) {
        if (share_from(engine) < share) std::swap(turned.indices[i], turned.indices[i + 1]);
    }
    return turned;
}

Mesh apart(const Mesh& mesh, double by, unsigned seed) {
    std::mt19937 engine(seed);
    Mesh soup = unwelded(mesh);
    for (double& coordinate : soup.positions) coordinate += by * (2 * share_from(engine) - 1);
    return soup;
}

Mesh fitted(Mesh mesh, double side) {
    const auto [low, high] = mesh_bounds(mesh);
    const double scale = side / std::max({high[0] - low[0], high[1] - low[1], high[2] - low[2]});
    for (std::size_t i = 0; i < mesh.positions.size(); ++i)
        mesh.positions[i] = (mesh.positions[i] - (low[i % 3] + high[i % 3]) / 2) * scale;
    return mesh;
}

Mesh stacked(Mesh mesh, int copies) {
    const std::vector<std::uint32_t> once = mesh.indices;
    for (int i = 1; i < copies; ++i)
        mesh.indices.insert(mesh.indices.end(), once.begin(), once.end());
    return mesh;
}

}  // namespace voxelize::test
