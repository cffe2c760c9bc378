// Moves a mesh as `MoveOptions` ask, and keeps note of it in the mesh's frame.
#pragma once

#include <voxelize/mesh.hpp>

#include "mesh/transform.hpp"

namespace voxelize {

/// Throws `OptionError`.
void check_move(const MoveOptions& move);

double millimetres_in(LengthUnit unit);

/// In millimetres: `units`, or else the unit of a grid that is given.
std::optional<double> wanted_unit(const Options& options);

/// Right-handed, and exact at every quarter turn.
Transform rotation(std::size_t axis, double degrees);

/// The quarter turn about x, if any, that takes one up axis to the other.
Transform turning_up(UpAxis from, UpAxis to);

/// What some options do to a mesh of some frame.
class Motion {
public:
    Motion(const MeshFrame& frame, const Options& options);

    /// Calls `move` with each transform in turn, and returns the frame afterwards. `measure` gives
    /// the mesh's bounds as it is by then.
    [[nodiscard]] MeshFrame apply(const std::function<void(const Transform&)>& move,
                                  const std::function<Bounds()>& measure) const;

    void apply_to(Mesh& mesh) const;

private:
    MeshFrame frame_;
    Transform first_;
    std::optional<double> longest_side_;
    Transform to_grid_;  ///< To the space and the unit of a grid that is given.
};

/// The options for a mesh that has been moved already, and now has this frame.
Options after_move(Options options, const MeshFrame& frame);

/// Turns the triangles round too if it mirrors.
void transform_mesh(Mesh& mesh, const Transform& transform);

/// Makes `count` triangles from `first` on face the other way.
void turn_round(Mesh& mesh, std::size_t first, std::size_t count);
void turn_round(Appearance& appearance, std::size_t first, std::size_t count);

}  // namespace voxelize
