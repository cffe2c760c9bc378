#include "python/threads.hpp"

#include <tbb/global_control.h>

#include "runtime/backend.hpp"

namespace voxelize::python {
namespace {

int calls_under_way = 0;  // Guarded by the GIL.

}  // namespace

OutsidePython::Call::Call() { ++calls_under_way; }
OutsidePython::Call::~Call() { --calls_under_way; }

bool join_threads(std::span<const Voxelizer* const> voxelizers) {
    if (calls_under_way != 0) return false;
    for (const Voxelizer* voxelizer : voxelizers) BackendAccess::of(*voxelizer)->release_threads();
    tbb::task_scheduler_handle scheduler{tbb::attach{}};
    return tbb::finalize(scheduler, std::nothrow);
}

}  // namespace voxelize::python
