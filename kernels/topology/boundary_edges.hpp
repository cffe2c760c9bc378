// The open edges of a mesh, and the triangles that close them.
#pragma once

#include <optional>

#include "runtime/buffer.hpp"
#include "topology/edge_steps.hpp"

namespace voxelize {

/// Each edge as often as its uses fail to cancel, as a triangle whose last two corners are one.
Buffer<Triangle> find_boundary_edges(Backend& backend, const EdgeTerms& terms);

/// In voxels.
u64 boundary_length(Backend& backend, const Buffer<Triangle>& boundary_edges);

/// Triangles that count together with the mesh's own.
struct Closure {
    Buffer<Triangle> triangles{};
    Buffer<std::int8_t> weights{};
};

/// Triangles with the same boundary edges as the mesh. Taken away from it, they close it.
struct Caps {
    Closure closure{};
    Buffer<std::int8_t> weights{};  ///< 1, or 0 for one with no area.
    u64 counted = 0;
};

/// Nothing if a loop is too long, or if they would cover more than `most_area` voxel faces.
std::optional<Caps> fill_holes(Backend& backend, const Buffer<Triangle>& boundary_edges,
                               double most_area);

/// Sweeps the edges out of the grid along each axis. A ray towards minus that axis then crosses the
/// mesh an odd number of times exactly where mesh and sweep together hold its start.
Closure close_for_parity(Backend& backend, const Buffer<Triangle>& boundary_edges, Point dims);

/// Sweeps the edges down `up` out of the grid, so that all that lies under the mesh is held.
Closure close_from_below(Backend& backend, const Buffer<Triangle>& boundary_edges,
                         const EdgeTerms& terms, i32 up);

}  // namespace voxelize
