#include "support/random_meshes.hpp"

#include <algorithm>
#include <cmath>

#include "support/meshes.hpp"

namespace voxelize::test {
namespace {

Vec3 between(const Vec3& a, const Vec3& b, double share) {
    return {a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]),
            a[2] + share * (b[2] - a[2])};
}

Mesh rounded(Mesh mesh, double step) {
    for (double& coordinate : mesh.positions) coordinate = std::round(coordinate / step) * step;
    return mesh;
}

}  // namespace

// The standard's distributions differ between libraries, and these do not.
double RandomMeshes::real(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_()) * 0x1p-32;
}

int RandomMeshes::whole(int low, int high) {
    return static_cast<int>(std::floor(real(low, high + 1)));
}

Index3 RandomMeshes::dims(int fewest, int most) {
    return {whole(fewest, most), whole(fewest, most), whole(fewest, most)};
}

Vec3 RandomMeshes::within(const Index3& dims) {
    return {real(0, dims[0]), real(0, dims[1]), real(0, dims[2])};
}

Vec3 RandomMeshes::near(const Vec3& point, double spread) {
    return {point[0] + real(-spread, spread), point[1] + real(-spread, spread),
            point[2] + real(-spread, spread)};
}

Mesh RandomMeshes::triangle_of(TriangleKind kind, const Index3& dims) {
    const Vec3 at = within(dims);
    const auto around = [&](double spread) {
        const std::array corners{near(at, spread), near(at, spread), near(at, spread)};
        return triangle(corners[0], corners[1], corners[2]);
    };
    // The grid is near the middle of an edge, or of the face.
    const auto through = [&](double spread, double width) {
        const Vec3 a = near(at, spread);
        const Vec3 b = near(between(a, at, 2), 1);
        const Vec3 c = near(at, width);
        return whole(0, 1) == 0 ? triangle(a, b, c)
                                : triangle(between(a, c, -0.01), between(b, c, -0.01), c);
    };
    switch (kind) {
        case TriangleKind::tiny:
            return around(std::pow(2, real(-9, 0)));
        case TriangleKind::small:
            return around(real(1, 5));
        case TriangleKind::medium:
            return around(real(5, 60));
        case TriangleKind::huge: {
            const double size = std::pow(2, real(6, 18));
            return through(size, size);
        }
        case TriangleKind::at_the_limit: {
            constexpr double far = 1 << 22;
            const double y = real(-far, far);
            if (whole(0, 1) == 0) return through(0.98 * far, 0.98 * far);
            return triangle({-far, -far, -far}, {far, far, far},
                            {whole(0, 1) == 0 ? far : -far, y, -y});
        }
        case TriangleKind::sliver: {
            const double length = std::pow(2, real(3, 21));
            return through(length, real(0, 2));
        }
        case TriangleKind::no_area: {
            const Mesh ends =
                rounded(around(std::pow(2, real(-2, 7))), whole(0, 1) == 0 ? 1 : 1.0 / 64);
            const Vec3 a{ends.positions[0], ends.positions[1], ends.positions[2]};
            const Vec3 b{ends.positions[3], ends.positions[4], ends.positions[5]};
            return triangle(a, whole(0, 4) == 0 ? a : b, between(a, b, whole(0, 4) / 4.0));
        }
        case TriangleKind::outside: {
            Vec3 offset{};
            const int axis = whole(0, 2);
            offset[axis] = whole(0, 1) == 0 ? -at[axis] - 2 : dims[axis] - at[axis] + 2;
            return moved(around(4), offset);
        }
        case TriangleKind::on_lattice: {
            const Mesh mesh = around(real(1, 14));
            return rounded(mesh, whole(0, 1) == 0 ? 1 : 0.5);
        }
        default: {
            Mesh mesh = rounded(around(real(1, 20)), 0.5);
            const int axis = whole(0, 2);
            for (int corner = 0; corner < 3; ++corner)
                mesh.positions[3 * corner + axis] = std::round(at[axis] / 4) * 4;
            return mesh;
        }
    }
}

Mesh RandomMeshes::tiny_triangles(int side, int margin, const Index3& dims, int count) {
    const auto units = [&] {
        const int near_tie = 128 * whole(0, 2 * side) + whole(-1, 1) * whole(0, 1);
        return std::clamp(whole(0, 3) == 0 ? whole(0, 256 * side) : near_tie, margin,
                          256 * side - margin);
    };
    Mesh mesh;
    for (int i = 0; i < count; ++i) {
        std::array<Vec3, 3> corners{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            std::array own{units(), units(), units()};
            while (own[0] % 256 == 0 && own[0] == own[1] && own[0] == own[2]) own[2] = units();
            const int first = whole(0, dims[axis] - side);
            for (std::size_t corner = 0; corner < 3; ++corner)
                corners[corner][axis] = first + own[corner] / 256.0;
        }
        append_mesh(mesh, triangle(corners[0], corners[1], corners[2]));
    }
    return mesh;
}

Mesh RandomMeshes::triangles(TriangleKind kind, const Index3& dims, int count) {
    Mesh mesh;
    for (int i = 0; i < count; ++i) append_mesh(mesh, triangle_of(kind, dims));
    return mesh;
}

Mesh RandomMeshes::blob(const Vec3& centre, double radius, int rounds) {
    Mesh mesh = octahedron({}, 1);
    for (int i = 0; i < rounds; ++i) mesh = subdivided(mesh);
    for (std::size_t i = 0; i < mesh.positions.size(); i += 3) {
        double* p = &mesh.positions[i];
        const double scale =
            radius * real(1 - 0.5 / (1 << rounds), 1) / std::hypot(p[0], p[1], p[2]);
        const Vec3 turned{0.8 * p[0] - 0.6 * p[1], 0.6 * p[0] + 0.8 * p[1], p[2]};
        for (std::size_t axis = 0; axis < 3; ++axis) p[axis] = centre[axis] + scale * turned[axis];
    }
    return mesh;
}

Mesh RandomMeshes::with_holes(const Mesh& mesh) {
    Mesh holed{.positions = mesh.positions};
    const double share = real(0.1, 0.4);
    for (std::size_t i = 3; i < mesh.indices.size(); i += 3) {
        if (i == 3 || real(0, 1) > share)
            holed.indices.insert(holed.indices.end(), &mesh.indices[i], &mesh.indices[i] + 3);
    }
    return holed;
}

Mesh RandomMeshes::solid(SolidKind kind, const Index3& dims) {
    const Vec3 middle{dims[0] / 2.0, dims[1] / 2.0, dims[2] / 2.0};
    const double radius = std::ranges::min(middle);
    const auto lattice_shapes = [&] {
        const Vec3 low = near(between({}, middle, 0.4), 2);
        const Mesh block = box(low, near(between({}, middle, 1.3), 2));
        return rounded(joined(block, octahedron(near(middle, 2), radius - 2)), 0.5);
    };
    const auto pair = [&] {
        const Mesh first = blob(near(middle, 3), 0.7 * radius, 1);
        const Mesh second = blob(near(middle, 3), 0.6 * radius, 1);
        return joined(first, whole(0, 2) == 0 ? turned_inward(second) : second);
    };
    switch (kind) {
        case SolidKind::closed:
            return blob(middle, radius, 2);
        case SolidKind::holed:
            return with_holes(whole(0, 1) == 0 ? blob(middle, 1.2 * radius, 2) : pair());
        case SolidKind::overlapping:
            return pair();
        case SolidKind::unwelded:
            return unwelded(blob(middle, radius, 1));
        case SolidKind::soup:
            return unwelded(blob(middle, radius, 2), 0.9);
        case SolidKind::on_lattice:
            return lattice_shapes();
        case SolidKind::holed_on_lattice:
            return with_holes(lattice_shapes());
        default: {
            const double size = std::pow(2, real(4, 21));
            const Mesh mesh = blob(middle, size, 0);
            const double* corner = &mesh.positions[3 * whole(0, 5)];
            const Vec3 inward = between({corner[0], corner[1], corner[2]}, middle, 5 / size);
            return moved(mesh,
                         {middle[0] - inward[0], middle[1] - inward[1], middle[2] - inward[2]});
        }
    }
}

}  // namespace voxelize::test
