// Seeded meshes of the kinds that break voxelizers, in voxels on a grid at the origin.
#pragma once

#include <random>
#include <voxelize/mesh.hpp>

namespace voxelize::test {

enum class TriangleKind : std::uint8_t {
    tiny,
    small,
    medium,
    huge,
    at_the_limit,
    sliver,
    no_area,
    outside,
    on_lattice,
    in_lattice_plane,
    count
};

enum class SolidKind : std::uint8_t {
    closed,
    holed,
    overlapping,
    unwelded,
    soup,
    on_lattice,
    holed_on_lattice,
    cropped,
    count
};

class RandomMeshes {
public:
    explicit RandomMeshes(unsigned seed) : engine_(seed) {}

    /// Sides that are seldom multiples of 8.
    Index3 dims(int fewest, int most);

    Mesh triangles(TriangleKind kind, const Index3& dims, int count);

    /// Each meets at most `side` voxels on an axis, in `surface` or with `margin` in
    /// `conservative`, and lies in no lattice plane. Most coordinates are at a tie, or one unit
    /// from it.
    Mesh tiny_triangles(int side, int margin, const Index3& dims, int count);

    Mesh solid(SolidKind kind, const Index3& dims);

    /// A closed, lumpy ball of 8 times 4^`rounds` triangles.
    Mesh blob(const Vec3& centre, double radius, int rounds);

    double real(double low, double high);
    int whole(int low, int high);

private:
    Mesh triangle_of(TriangleKind kind, const Index3& dims);
    Vec3 within(const Index3& dims);
    Vec3 near(const Vec3& point, double spread);
    Mesh with_holes(const Mesh& mesh);

    std::mt19937 engine_;
};

}  // namespace voxelize::test
