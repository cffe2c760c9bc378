// The way to write a VDB file that suits every version of OpenVDB.
#pragma once

#include "write/write_task.hpp"

namespace voxelize::writing {

/// Builds the whole grids in memory, and hands them to OpenVDB's ordinary writer.
void write_vdb_whole(OutputFile& file, const Grid& grid, VdbType type, const Meter& meter);

}  // namespace voxelize::writing
