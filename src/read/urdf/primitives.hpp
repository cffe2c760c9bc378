// A URDF's own shapes, each around the origin.
#pragma once

#include <voxelize/mesh.hpp>

namespace voxelize::reading {

Mesh unit_box();

/// Of radius 1, and along z from -1/2 to 1/2. `tolerance` is a share of the radius.
Mesh unit_cylinder(double tolerance);

/// The same, with `length` between the centres of its ends. With none it is a sphere.
Mesh unit_capsule(double length, double tolerance);

}  // namespace voxelize::reading
