// What a `Voxelizer` needs of its back end, beyond what the pipeline does.
#pragma once

#include "runtime/backend.hpp"

namespace voxelize {

class Device : public Backend {
public:
    explicit Device(const DeviceOptions& options) : Backend(options), options_(options) {}

    static Device& of(const Voxelizer& voxelizer) {
        return static_cast<Device&>(*BackendAccess::of(voxelizer));
    }

    [[nodiscard]] const DeviceOptions& options() const { return options_; }

    /// Why this is not the device that was wanted. The next result carries these.
    std::vector<Warning> untold;

private:
    DeviceOptions options_;
};

/// The error that has ended this process's use of CUDA, or null.
const char* gpu_fault();

/// The first GPU that starts and has room, or null. `passed_over` gains the reasons for the others.
std::shared_ptr<Device> first_usable_gpu(const DeviceOptions& options,
                                         std::vector<Warning>& passed_over);

}  // namespace voxelize
