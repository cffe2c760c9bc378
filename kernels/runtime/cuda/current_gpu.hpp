// Makes a GPU current, and gives the caller's back. `cudaSetDevice` cannot: going back with it
// starts the caller's GPU if it was idle, and loses a context that the caller made itself.
#pragma once

namespace voxelize::cuda {

/// A GPU's primary context, which the runtime and other libraries share. It is started here, and
/// stays for the life of the process. Throws `DeviceError`.
void* context_of(int gpu);

class CurrentGpu {
public:
    explicit CurrentGpu(void* context) noexcept;
    CurrentGpu(const CurrentGpu&) = delete;
    CurrentGpu& operator=(const CurrentGpu&) = delete;
    ~CurrentGpu();

private:
    bool is_pushed_;
};

}  // namespace voxelize::cuda
