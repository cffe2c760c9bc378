#include "support/meshes.hpp"

#include <algorithm>
#include <unordered_map>

namespace voxelize::test {

Mesh box(const Vec3& low, const Vec3& high) {
    Mesh mesh;
    for (unsigned corner = 0; corner < 8; ++corner) {
        for (unsigned axis = 0; axis < 3; ++axis) {
            mesh.positions.push_back((corner >> axis & 1) != 0 ? high[axis] : low[axis]);
        }
    }
    mesh.indices = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                    2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    return mesh;
}

Mesh box(double low, double high) { return box({low, low, low}, {high, high, high}); }

Mesh triangle(const Vec3& a, const Vec3& b, const Vec3& c) {
    return {.positions = {a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2]},
            .indices = {0, 1, 2}};
}

Mesh octahedron(const Vec3& centre, double radius) {
    const double r = radius;
    return moved(
        {.positions = {r, 0, 0, -r, 0, 0, 0, r, 0, 0, -r, 0, 0, 0, r, 0, 0, -r},
         .indices = {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5}},
        centre);
}

Mesh joined(Mesh first, Mesh second) {
    append_mesh(first, std::move(second));
    return first;
}

Mesh turned_inward(Mesh mesh) {
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        std::swap(mesh.indices[i + 1], mesh.indices[i + 2]);
    }
    return mesh;
}

Mesh moved(Mesh mesh, const Vec3& offset) {
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) mesh.positions[i] += offset[i % 3];
    return mesh;
}

Mesh subdivided(const Mesh& mesh) {
    Mesh finer{.positions = mesh.positions};
    std::unordered_map<std::uint64_t, std::uint32_t> midpoints;
    midpoints.reserve(mesh.indices.size());
    const auto midpoint = [&](std::size_t a, std::size_t b) {
        const auto [entry, is_new] =
            midpoints.try_emplace(std::min(a, b) << 32 | std::max(a, b),
                                  static_cast<std::uint32_t>(finer.vertex_count()));
        for (std::size_t axis = 0; is_new && axis < 3; ++axis) {
            finer.positions.push_back(
                (mesh.positions[3 * a + axis] + mesh.positions[3 * b + axis]) / 2);
        }
        return entry->second;
    };
    for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
        const std::uint32_t a = mesh.indices[i];
        const std::uint32_t b = mesh.indices[i + 1];
        const std::uint32_t c = mesh.indices[i + 2];
        const std::uint32_t ab = midpoint(a, b);
        const std::uint32_t bc = midpoint(b, c);
        const std::uint32_t ca = midpoint(c, a);
        finer.indices.insert(finer.indices.end(), {a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca});
    }
    return finer;
}

Mesh unwelded(const Mesh& mesh, double scale) {
    Mesh soup;
    const auto at = [&](std::size_t corner, std::size_t axis) {
        return mesh.positions[std::size_t{3} * mesh.indices[corner] + axis];
    };
    for (std::size_t corner = 0; corner < mesh.indices.size(); ++corner) {
        const std::size_t first = corner - corner % 3;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double centroid =
                (at(first, axis) + at(first + 1, axis) + at(first + 2, axis)) / 3;
            soup.positions.push_back(at(corner, axis) +
                                     (scale - 1) * (at(corner, axis) - centroid));
        }
        soup.indices.push_back(static_cast<std::uint32_t>(corner));
    }
    return soup;
}

}  // namespace voxelize::test
