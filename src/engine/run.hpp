// A whole run: its progress, its errors, and the further jobs that labels need.
#pragma once

#include "engine/result.hpp"

namespace voxelize {

/// Call these within `Backend::enter`.
void run_mesh(const MeshView& mesh, const Options& options, DeviceResult& result);
void run_mesh(const DeviceMeshView& mesh, const Options& options, DeviceResult& result);

}  // namespace voxelize
