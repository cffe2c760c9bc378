// Turns meshes into grids, on a GPU or on CPU threads, with the same result.
#pragma once

#include <memory>
#include <string>
#include <vector>
#include <voxelize/grid.hpp>
#include <voxelize/mesh.hpp>
#include <voxelize/options.hpp>

namespace VOXELIZE_EXPORT voxelize {

struct DeviceOptions {
    std::string device = "auto";   ///< "auto", "cpu", "cuda" or "cuda:N".
    int threads = 0;               ///< CPU threads; 0 is all that the process may use.
    std::uint64_t max_memory = 0;  ///< Working bytes, mesh included; 0 is what is free.
};

/// Throws `OptionError` if the options are wrong on every machine. It does not start CUDA.
void check_options(const DeviceOptions& options);

class Backend;

/// Owns a device, a stream and memory pools, so reuse it. One thread at a time may use it;
/// separate voxelizers work at once. It stays usable after an error or a cancelled run.
class Voxelizer {
public:
    /// Starts CUDA unless the device is "cpu". Throws `DeviceError` if "cuda" is not usable.
    explicit Voxelizer(const DeviceOptions& options = {});
    Voxelizer(Voxelizer&& other) noexcept;
    Voxelizer& operator=(Voxelizer&& other) noexcept;
    ~Voxelizer();

    [[nodiscard]] Grid run(const MeshView& mesh, const Options& options = {});

    /// Gives each mesh the grid that `run` would, but small ones share their launches. An error
    /// starts with the number of the mesh at fault, from 0.
    [[nodiscard]] std::vector<Grid> run_many(std::span<const MeshView> meshes,
                                             const Options& options = {});

    /// "cpu" or "cuda:N".
    [[nodiscard]] std::string device() const;

    /// The most working memory that the last run held at once, in bytes.
    [[nodiscard]] std::uint64_t peak_memory() const;

private:
    friend struct BackendAccess;
    std::shared_ptr<Backend> backend_;
};

struct Gpu {
    int index = 0;
    std::string name{};
    std::uint64_t memory = 0;
    std::string problem{};  ///< Why it cannot be used, if it cannot.
};

struct CudaStatus {
    std::string version{};  ///< Of the CUDA runtime; empty in a build without CUDA.
    std::vector<Gpu> gpus{};
    std::string problem{};  ///< Why `gpus` is empty.
};

/// Looks for GPUs, which starts the CUDA driver.
[[nodiscard]] CudaStatus cuda_status();

/// This library's version, such as "0.2.0".
[[nodiscard]] std::string version();

}  // namespace voxelize
