// Opt-in: meshes and results that stay in GPU memory. It needs no CUDA header or compiler.
#pragma once

#include <memory>
#include <voxelize/voxelizer.hpp>

struct CUstream_st;

namespace VOXELIZE_EXPORT voxelize {

/// The same type as `cudaStream_t`. Null is the legacy default stream.
using Stream = CUstream_st*;

/// Contiguous arrays on the voxelizer's GPU.
struct DeviceMeshView {
    std::variant<const float*, const double*> positions;  ///< x, y, z of each vertex.
    std::size_t vertex_count = 0;
    const std::uint32_t* indices = nullptr;  ///< Three a triangle.
    std::size_t triangle_count = 0;
    const Appearance* appearance = nullptr;  ///< In host memory.
    const Parts* parts = nullptr;            ///< In host memory.
};

class ChunkedGrid;

/// A sparse result in GPU memory. It is cheap to copy and may outlive its voxelizer.
class DeviceGrid {
public:
    /// For the library's own use: callers get one from `run_on_device`.
    explicit DeviceGrid(std::shared_ptr<const ChunkedGrid> result);

    [[nodiscard]] const Placement& placement() const;
    [[nodiscard]] const Matrix4& transform() const;
    [[nodiscard]] Mode mode() const;
    [[nodiscard]] GridKind kind() const;
    [[nodiscard]] Channels channels() const;
    [[nodiscard]] float background() const;
    [[nodiscard]] std::uint64_t voxel_count() const;
    [[nodiscard]] std::uint64_t triangles_processed() const;
    [[nodiscard]] const std::vector<Warning>& warnings() const;
    [[nodiscard]] const std::vector<std::string>& label_names() const;
    [[nodiscard]] const std::vector<std::uint16_t>& label_values() const;
    [[nodiscard]] const std::vector<std::uint64_t>& label_voxels() const;
    [[nodiscard]] int gpu() const;  ///< The N of "cuda:N".

    /// Queues work on `stream` that fills the caller's device array as `Grid`'s namesake
    /// does, for the whole grid, and does not wait for it.
    void copy_occupancy(std::uint8_t* out, Order order, Stream stream = nullptr) const;

    /// The same for the indices of the set voxels, `voxel_count()` rows of three, brick by brick.
    void copy_coordinates(std::int32_t* out, Stream stream = nullptr) const;

    /// The same for "occupancy", "values" or any channel by its name.
    void copy_field_bytes(std::string_view name, std::byte* out, Order order,
                          Stream stream = nullptr) const;

    /// The same for the set voxels alone, in the order of `copy_coordinates`.
    void copy_listed_bytes(std::string_view name, std::byte* out, Stream stream = nullptr) const;

    /// The whole result, with its channels, in host memory.
    [[nodiscard]] Grid download() const;

private:
    friend class ChunkedGrid;
    std::shared_ptr<const ChunkedGrid> result_;
};

/// Runs after the work already queued on `stream`, and returns when the result is complete.
/// Throws `DeviceError` if the voxelizer is on the CPU, or the arrays are not on its GPU.
[[nodiscard]] DeviceGrid run_on_device(Voxelizer& voxelizer, const DeviceMeshView& mesh,
                                       const Options& options = {}, Stream stream = nullptr);

/// The same for a mesh in host memory.
[[nodiscard]] DeviceGrid run_on_device(Voxelizer& voxelizer, const MeshView& mesh,
                                       const Options& options = {});

}  // namespace voxelize
