// Shapes whose voxels can be worked out by hand.
#pragma once

#include <voxelize/mesh.hpp>

namespace voxelize::test {

/// A closed box with its faces outward. Triangles 2i and 2i + 1 are side i: -x, +x, -y, +y, -z, +z.
Mesh box(const Vec3& low, const Vec3& high);
Mesh box(double low, double high);

Mesh triangle(const Vec3& a, const Vec3& b, const Vec3& c);
Mesh octahedron(const Vec3& centre, double radius);

Mesh joined(Mesh first, Mesh second);
Mesh turned_inward(Mesh mesh);
Mesh moved(Mesh mesh, const Vec3& offset);

/// Each triangle cut into four at its edges' midpoints, which neighbours share.
Mesh subdivided(const Mesh& mesh);

/// Each triangle on vertices of its own, scaled about its centroid.
Mesh unwelded(const Mesh& mesh, double scale = 1);

}  // namespace voxelize::test
