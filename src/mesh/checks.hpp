// What makes arrays a mesh, said the same way for host and device memory.
#pragma once

#include <voxelize/mesh.hpp>

namespace voxelize {

/// Checks the lengths of the position and index arrays.
void check_mesh_sizes(std::uint64_t coordinates, std::uint64_t indices);

void check_appearance(const Appearance& appearance, std::uint64_t triangles);
void check_parts(const Parts& parts, std::uint64_t triangles);

[[noreturn]] void throw_bad_index(std::uint64_t triangle, std::uint64_t vertices);
[[noreturn]] void throw_not_finite(std::uint64_t triangle);

}  // namespace voxelize
