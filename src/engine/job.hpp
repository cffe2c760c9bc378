// One mesh onto one grid: the stages of each mode, tile by tile.
#pragma once

#include "engine/loaded_mesh.hpp"
#include "engine/meter.hpp"
#include "engine/result.hpp"

namespace voxelize {

struct JobContext {
    Meter& meter;
    double share;    ///< This job's part of the run's progress.
    bool is_sparse;  ///< Whether the mesh is likely to fill only a corner of the grid.
};

/// Fills the result's header and tiles.
void run_job(LoadedMesh& mesh, const Options& options, const JobContext& context,
             DeviceResult& result);

}  // namespace voxelize
