// Opt-in: a result as OpenVDB grids. Link the OpenVDB that the library was built with to use it.
#pragma once

#include <openvdb/openvdb.h>

#include <voxelize/write.hpp>

namespace VOXELIZE_EXPORT voxelize {

/// The grids that a `vdb` file of this result holds: the main one, then one for each channel.
[[nodiscard]] openvdb::GridPtrVec to_openvdb(const Grid& grid, VdbType type = VdbType::float32);

}  // namespace voxelize
