// The rules of docs/geometry.md, one voxel and one triangle at a time. It shares no code with the
// product. Meshes are in voxels, on a grid at the origin.
#pragma once

#include <voxelize/mesh.hpp>
#include <voxelize/options.hpp>

namespace voxelize::reference {

/// How many triangles set each voxel in a surface mode, z fastest.
std::vector<std::uint32_t> surface_counts(const Mesh& mesh, const Index3& dims, Mode mode);

/// The plain sum of solid angles at a point, moved a hair by the volume modes' tie-break.
double winding_number(const Mesh& mesh, const Vec3& point);

/// How many of the three rays towards minus x, y and z cross the mesh an odd number of times.
int odd_rays(const Mesh& mesh, const Vec3& point);

double distance(const Mesh& mesh, std::size_t triangle, const Vec3& point);
double distance(const Mesh& mesh, const Vec3& point);
double volume(const Mesh& mesh);

/// `surface` and all that steps from outside the grid cannot reach.
std::vector<std::uint8_t> enclosed(const std::vector<std::uint8_t>& surface, const Index3& dims);

inline Vec3 centre(const Index3& voxel) { return {voxel[0] + 0.5, voxel[1] + 0.5, voxel[2] + 0.5}; }

}  // namespace voxelize::reference
