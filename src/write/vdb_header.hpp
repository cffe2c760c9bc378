// The parts of a VDB file that come before a tree.
#pragma once

#include "write/vdb_grids.hpp"

namespace voxelize::writing {

/// The start of a file of version 224, which OpenVDB reads from 4.0 on.
Bytes vdb_file_header(const VdbMetadata& metadata, std::size_t grids);

void put_metadata(Bytes& out, const VdbMetadata& metadata);

/// Whether OpenVDB would load the grid's transform.
bool has_vdb_map(const Grid& grid);
void put_vdb_map(Bytes& out, const Grid& grid);

}  // namespace voxelize::writing
