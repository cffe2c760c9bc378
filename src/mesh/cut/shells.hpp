// A cut body and its negative parts as shells, each of which encloses something by itself.
#pragma once

#include <voxelize/mesh.hpp>

#include "mesh/transform.hpp"

namespace voxelize::cutting {

using Corners = std::array<std::uint32_t, 3>;
using Points = std::array<Vec3, 3>;

struct Shell {
    std::uint32_t owner = 0;  ///< 0 for the body, and from 1 on a negative part.
    int winding = 1;          ///< What it adds to its owner's winding number within it.
    bool faces_outward = true;
    bool is_closed = true;
};

struct Surface {
    std::vector<Vec3> vertices;  ///< Each owner has one at each of its positions.
    std::vector<Corners> faces;  ///< The body's triangles, then those of the negative parts.
    std::vector<std::uint32_t> shell_of_face;
    std::vector<Shell> shells;
    /// Pairs of faces that share an edge, and are alone on it.
    std::vector<std::array<std::uint32_t, 2>> neighbours;

    [[nodiscard]] Points points_of(std::size_t face) const {
        return {vertices[faces[face][0]], vertices[faces[face][1]], vertices[faces[face][2]]};
    }
};

/// Faces that close nothing by themselves form one shell. So does a shell whose faces disagree, and
/// both count as the right way out. An owner that is inside out as a whole is taken the other way.
/// Throws `InputError` for an index out of range.
Surface find_shells(const Mesh& mesh, const CutBody& body);

/// A quick test: whether it has pieces of both positive and negative volume.
bool may_have_inverted_shell(const Mesh& mesh);

/// The same for both directions.
inline std::uint64_t edge_key(std::uint32_t a, std::uint32_t b) {
    return std::uint64_t{std::min(a, b)} << 32 | std::max(a, b);
}

}  // namespace voxelize::cutting
