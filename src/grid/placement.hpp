// The parts of grid placement that option checks, readers and writers need too.
#pragma once

#include <voxelize/options.hpp>

#include "mesh/transform.hpp"

namespace voxelize {

Padding padding_of(const Options& options);
Resolution resolution_of(const Options& options);
Placement place_in_bounds(const Bounds& bounds, const Options& options);

/// From a position in voxels, counted from the grid's corner, to the world.
Transform voxels_to_world(const Placement& grid);

/// From a voxel's index to its centre, as image formats have it.
Transform centres_to_world(const Placement& grid);

/// The other way round. Throws `InputError` if that is no grid, or one past the limits.
Placement placement_of_centres(const Transform& centres, const std::array<std::int64_t, 3>& dims,
                               std::optional<PatientSpace> space);

/// Whether its axes are at right angles, as far as an image's header can say so.
bool has_right_angles(const Placement& grid);

inline bool is_offset(const Options& options) {
    return options.offset.value != 0 || options.hollow.value != 0;
}

/// Whether it asks for something that only an operation on the finished grid can do.
bool needs_filters(const Options& options);

/// With no mode given, one that has an inside if the options work on that.
Mode settled_mode(const Options& options);

/// Sides worked out from decimal bounds may differ in their last bits, and still count as equal.
bool is_cubic(const Vec3& sides);
double longest_side(const Vec3& sides);

/// The option `name`, on voxels whose longest side is `unit`. Throws `LimitError` past any grid.
double length_in_voxels(std::string_view name, Length length, double unit);

/// Layers that only make a cube would spoil padding that is given for each side.
inline bool is_tight(const Options& options) {
    const Padding pad = options.pad.value_or(0);
    return options.tight || pad.low != pad.high || pad.low != Padding(pad.low[0]).low;
}

}  // namespace voxelize
