// Readers store every face as a fan of triangles, and then have the concave ones cut again.
#pragma once

#include <span>

#include "read/source.hpp"

namespace voxelize::reading {

/// A face of more than three corners. Its triangle t has the corners 0, t + 1 and t + 2.
struct Fan {
    std::uint32_t first_triangle;
    std::uint32_t corners;
};

/// Which of a face's corners stands at each of the three places of its fan's triangle `t`.
constexpr std::array<std::size_t, 3> fan_corners(std::size_t t) { return {0, t + 1, t + 2}; }

/// Adds a face of three or more corners to the end of `mesh`.
void append_face(Mesh& mesh, std::vector<Fan>& fans, std::span<const std::uint32_t> corners);

/// Replaces each fan that does not cover its polygon exactly with as many triangles that do.
/// The corners' UVs and colours move with them. Indices must be in range, and positions finite.
void triangulate(Source& source, Mesh& mesh, std::span<const Fan> fans);

}  // namespace voxelize::reading
