// The parts of grid placement that option checks, readers and writers need too.
#pragma once

#include <voxelize/options.hpp>

#include "mesh/transform.hpp"

namespace voxelize {

std::int32_t padding_of(const Options& options);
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

/// Sides worked out from decimal bounds may differ in their last bits, and still count as equal.
bool is_cubic(const Vec3& sides);
double longest_side(const Vec3& sides);

}  // namespace voxelize
