#include "read/urdf/primitives.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace voxelize::reading {
namespace {

using std::numbers::pi;

/// A multiple of 4, so that the shape reaches its radius along the axes.
std::uint32_t sides_for(double tolerance) {
    return 4 * static_cast<std::uint32_t>(
                   std::ceil(pi / 4 / std::acos(1 - std::clamp(tolerance, 2e-5, 0.02))));
}

/// Rings of a radius and a height, from the bottom up, between two poles.
Mesh revolved(const std::vector<std::pair<double, double>>& rings, double pole,
              std::uint32_t sides) {
    Mesh mesh{.positions = {0, 0, -pole, 0, 0, pole}};
    for (const auto& [radius, z] : rings) {
        for (std::uint32_t i = 0; i < sides; ++i)
            mesh.positions.insert(mesh.positions.end(), {radius * std::cos(2 * pi * i / sides),
                                                         radius * std::sin(2 * pi * i / sides), z});
    }
    const auto top = static_cast<std::uint32_t>(rings.size() - 1);
    for (std::uint32_t i = 0; i < sides; ++i) {
        const auto at = [&](std::uint32_t ring, std::uint32_t step) {
            return 2 + ring * sides + (i + step) % sides;
        };
        mesh.indices.insert(mesh.indices.end(), {0, at(0, 1), at(0, 0), 1, at(top, 0), at(top, 1)});
        for (std::uint32_t ring = 0; ring < top; ++ring)
            mesh.indices.insert(mesh.indices.end(),
                                {at(ring, 0), at(ring, 1), at(ring + 1, 1), at(ring, 0),
                                 at(ring + 1, 1), at(ring + 1, 0)});
    }
    return mesh;
}

}  // namespace

Mesh unit_box() {
    Mesh mesh{.indices = {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                          2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3}};
    for (int corner = 0; corner < 8; ++corner)
        mesh.positions.insert(mesh.positions.end(),
                              {(corner >> 2) - 0.5, (corner >> 1 & 1) - 0.5, (corner & 1) - 0.5});
    return mesh;
}

Mesh unit_cylinder(double tolerance) {
    return revolved({{1, -0.5}, {1, 0.5}}, 0.5, sides_for(tolerance));
}

Mesh unit_capsule(double length, double tolerance) {
    // It is curved both ways.
    const std::uint32_t sides = sides_for(tolerance / 2);
    std::vector<std::pair<double, double>> rings;
    for (std::uint32_t i = 1; i < sides / 2; ++i) {
        const double radius = std::sin(2 * pi * i / sides);
        const double z = -std::cos(2 * pi * i / sides);
        if (4 * i <= sides) rings.emplace_back(radius, z - length / 2);
        if (4 * i > sides || (4 * i == sides && length > 0))
            rings.emplace_back(radius, z + length / 2);
    }
    return revolved(rings, 1 + length / 2, sides);
}

}  // namespace voxelize::reading
