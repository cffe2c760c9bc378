// Cuts a region of a parametric surface into triangles, by Delaunay refinement in its parameters.
#pragma once

#include <functional>
#include <vector>

#include "mesh/transform.hpp"

namespace voxelize::reading {

struct FaceMesh {
    std::vector<Vec3> points;
    std::vector<std::array<std::uint32_t, 3>> triangles;
};

struct SurfacePoint {
    Vec3 position;  ///< Its two parameters, scaled to about lengths, and 0.
    Vec3 point;
};

using SurfaceLoop = std::vector<SurfacePoint>;

/// The largest loop is the outline, and the others are holes. They may run either way, and touch or
/// cross. Their sides stay whole, so that neighbouring faces fit. The triangles run anticlockwise.
FaceMesh mesh_of_region(std::vector<SurfaceLoop> loops,
                        const std::function<Vec3(const Vec3& position)>& surface, double tolerance);

}  // namespace voxelize::reading
