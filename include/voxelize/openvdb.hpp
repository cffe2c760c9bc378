// Opt-in: a result as OpenVDB grids. Link your own OpenVDB, version 10 or later, to use it.
#pragma once

#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>

#include <sstream>
#include <voxelize/write.hpp>

namespace voxelize {
namespace detail {

/// An uncompressed VDB stream. Bytes cross the library's edge, so no OpenVDB ABI is built in.
std::string vdb_stream(const Grid& grid, VdbType type);

}  // namespace detail

/// The grids that a `vdb` file of this result holds: the main one, then one for each channel.
/// It calls `openvdb::initialize()`.
[[nodiscard]] inline openvdb::GridPtrVec to_openvdb(const Grid& grid,
                                                    VdbType type = VdbType::float32) {
    openvdb::initialize();
    std::istringstream bytes(detail::vdb_stream(grid, type));
    return *openvdb::io::Stream(bytes, /*delayLoad=*/false).getGrids();
}

}  // namespace voxelize
