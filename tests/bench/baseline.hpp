// The baseline: one thread for each triangle, testing every voxel or column of its box, into a
// dense bit grid.
#pragma once

#include <voxelize/device.hpp>

namespace voxelize::bench {

/// Clears `bits`, one for each voxel with z fastest, and sets those of `surface` or `solid`. It
/// shares no geometry with the product, so it checks it too. `mesh` is the bounds, for the lattice
/// rule.
void voxelize_densely(const DeviceMeshView& triangles, const Bounds& mesh, const Placement& grid,
                      Mode mode, std::uint32_t* bits);

std::uint64_t count_dense_bits(const std::uint32_t* bits, std::uint64_t words);

}  // namespace voxelize::bench
