// From a grid back to a closed mesh. docs/meshes.md says what each style promises.
#pragma once

#include <optional>
#include <voxelize/device.hpp>
#include <voxelize/write.hpp>

namespace VOXELIZE_EXPORT voxelize {

struct ExtractOptions {
    std::optional<MeshStyle> style{};  ///< `smooth` for `sdf` and `fraction`, and else `blocks`.
    Progress progress{};
    Simplification simplify{};
};

/// The `color` channel becomes corner colours, and each label that has voxels becomes a part with
/// vertices of its own. The voxelizer's device does the work. Throws `InputError` if the shape
/// cannot have as few faces as are asked for.
[[nodiscard]] Mesh extract_mesh(Voxelizer& voxelizer, const Grid& grid,
                                const ExtractOptions& options = {});

/// The same on the CPU.
[[nodiscard]] Mesh extract_mesh(const Grid& grid, const ExtractOptions& options = {});

class MeshPieces;

/// A mesh in GPU memory. It is cheap to copy and may outlive its voxelizer and its grid.
class DeviceMesh {
public:
    /// For the library's own use: callers get one from `extract_mesh`.
    explicit DeviceMesh(std::shared_ptr<const MeshPieces> pieces);

    [[nodiscard]] std::size_t vertex_count() const;
    [[nodiscard]] std::size_t triangle_count() const;
    [[nodiscard]] MeshStyle style() const;
    [[nodiscard]] int gpu() const;  ///< The N of "cuda:N".

    /// Each queues work on `stream` that fills the caller's device array with three numbers for
    /// each vertex or triangle, and does not wait for it. Colours are sRGB, and white without the
    /// channel.
    void copy_positions(float* out, Stream stream = nullptr) const;
    void copy_positions(double* out, Stream stream = nullptr) const;
    void copy_colors(std::uint8_t* out, Stream stream = nullptr) const;
    void copy_face_colors(std::uint8_t* out,
                          Stream stream = nullptr) const;  ///< Of `blocks` alone.
    void copy_indices(std::uint32_t* out, Stream stream = nullptr) const;

    /// The whole mesh, with its colours and parts, in host memory.
    [[nodiscard]] Mesh download() const;

private:
    std::shared_ptr<const MeshPieces> pieces_;
};

/// Returns when the mesh is complete. Throws `DeviceError` unless the voxelizer is on the grid's
/// GPU.
[[nodiscard]] DeviceMesh extract_mesh(Voxelizer& voxelizer, const DeviceGrid& grid,
                                      const ExtractOptions& options = {});

}  // namespace voxelize
