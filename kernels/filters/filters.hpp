// Operations that take whole grids and give one. Lengths are in a voxel's longest side.
//
// None makes its grid larger, so callers make room first with `recut`. Counts are left to
// `count_contents`.
#pragma once

#include "filters/derive.hpp"
#include "filters/rules.hpp"

namespace voxelize {

/// These voxels of the grid's lattice.
WholeGrid recut(Backend& backend, WholeGrid grid, const Range& voxels);
WholeGrid copied(Backend& backend, const WholeGrid& grid);
WholeGrid complement(Backend& backend, const WholeGrid& grid);

/// Both are of one kind and have one placement, and one band if they are distances. With
/// `is_same_model` they have one table of labels too, and the first keeps its channels.
WholeGrid combined(Backend& backend, const WholeGrid& first, const WholeGrid& second,
                   SetOperation operation, bool is_same_model = false);

/// To `solid`, `surface`, `sdf` or `fraction`.
WholeGrid converted(Backend& backend, WholeGrid grid, Mode mode, double band);

/// A level set with its distances measured to `band`, of which it keeps those that it trusts.
WholeGrid redistanced(Backend& backend, const WholeGrid& grid, double band,
                      Redistanced::Trust trust, double offset = 0, bool is_round = false);

/// The same within `spread` of the boxes alone, in its own band.
WholeGrid mended(Backend& backend, WholeGrid grid, const Boxes& doubts, double spread,
                 Redistanced::Trust trust);

WholeGrid offset_by(Backend& backend, WholeGrid grid, double offset);

/// By a Gaussian of this deviation. It keeps the volume.
WholeGrid smoothed(Backend& backend, const WholeGrid& grid, double deviation);

WholeGrid with_voids_filled(Backend& backend, WholeGrid grid);
WholeGrid largest_components(Backend& backend, WholeGrid grid, u64 count);

/// Occupancy, labelled from 1 for the largest.
WholeGrid components_of(Backend& backend, const WholeGrid& grid);

/// From the voxels of one placement to another's, across units and patient spaces.
LatticeMap map_between(const Placement& from, const Placement& to);

/// The placement of these voxels of a lattice.
Placement part_of(Placement placement, const Range& voxels);

WholeGrid resampled(Backend& backend, WholeGrid grid, const Placement& target);

/// A level set in which sheets, blades and wires hold enough voxels to be meshed.
WholeGrid with_thin_parts(Backend& backend, WholeGrid grid);

}  // namespace voxelize
