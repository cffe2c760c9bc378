// Which device a voxelizer starts on, and where it goes on when its GPU has failed.
#pragma once

#include "runtime/device.hpp"

namespace voxelize {

std::shared_ptr<Backend> choose_backend(const DeviceOptions& options);

/// Whether it is on a GPU that this process can no longer use.
bool is_stranded(const Voxelizer& voxelizer);

/// Its back end, after moving it to the CPU if it is stranded.
const std::shared_ptr<Backend>& working_backend(Voxelizer& voxelizer);

/// Throws `DeviceError` unless it is on a GPU that works.
const std::shared_ptr<Backend>& working_gpu(const Voxelizer& voxelizer);

/// Held by each call that uses a voxelizer. Throws `OptionError` for one from the `progress` of
/// another, which would spoil both.
class InUse {
public:
    explicit InUse(const Voxelizer& voxelizer);
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;
    ~InUse();
};

/// Moves the warnings about its device to a result's.
void tell_of_device(const Voxelizer& voxelizer, std::vector<Warning>& warnings);

}  // namespace voxelize
