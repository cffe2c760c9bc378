// A face's triangles. Open CASCADE's mesher leaves out all or part of some faces, such as cones and
// those whose outline touches itself. These are cut here, from the points of their edges.
#pragma once

#include <TopoDS_Face.hxx>

#include "read/cad/lunes.hpp"
#include "read/cad/refinement.hpp"

namespace voxelize::reading {

/// The most that a curve may turn between two points.
inline constexpr double most_radians = 0.5;

/// Its shape has been through that mesher, with the same tolerance.
FaceMesh mesh_of_face(const TopoDS_Face& face, double tolerance, const WrongLunes& wrong);

}  // namespace voxelize::reading
