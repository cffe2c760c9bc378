// Sheets, soups and damage.
#pragma once

#include <functional>

#include "support/meshes.hpp"

namespace voxelize::test {

/// A square at height `z` that faces up.
Mesh sheet(double z, double low, double high);

/// With `4 * rings * (rings - 1)` triangles that face outward.
Mesh ball(const Vec3& centre, double radius, int rings);

/// Squares at random places and angles within 0.4 of the origin.
Mesh cards(int count, double side);

Mesh both_sides(const Mesh& mesh);

/// The triangles for whose index `keeps` holds.
Mesh part_of(const Mesh& mesh, const std::function<bool(std::size_t)>& keeps);

/// Each triangle with this chance. One seed picks the same ones for any mesh.
Mesh some_of(const Mesh& mesh, double share, unsigned seed);
Mesh some_turned(const Mesh& mesh, double share, unsigned seed);

/// Each corner of each triangle moved by itself, by up to `by` along each axis.
Mesh apart(const Mesh& mesh, double by, unsigned seed);

/// Centred on the origin, with this longest side.
Mesh fitted(Mesh mesh, double side);

/// Each face that many times, over the same vertices.
Mesh stacked(Mesh mesh, int copies);

}  // namespace voxelize::test
