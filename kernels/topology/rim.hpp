// The open edges of a mesh, and the triangles that close them.
#pragma once

#include <vector>

#include "geometry/caps.hpp"
#include "runtime/backend.hpp"
#include "topology/edge_steps.hpp"

namespace voxelize {

/// Each edge as often as its uses fail to cancel, sorted by its ends.
std::vector<Edge> find_rim(Backend& backend, const EdgeTerms& terms);

/// Triangles that span each loop of the rim, numbered as `CapTree` wants.
std::vector<NumberedTriangle> cap_rim(const std::vector<Edge>& rim);

/// Triangles that sweep the rim along an axis to `far`. A ray towards minus that axis then crosses
/// the mesh an odd number of times exactly where mesh and sweep together hold its start.
void sweep_rim(const std::vector<Edge>& rim, i32 axis, i32 far, std::vector<Triangle>& triangles);

}  // namespace voxelize
