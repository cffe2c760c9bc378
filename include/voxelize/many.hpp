// Opt-in: lists of meshes and results in GPU memory, which share their launches.
#pragma once

#include <span>
#include <voxelize/device.hpp>

namespace VOXELIZE_EXPORT voxelize {

/// As `Voxelizer::run_many`, with the results left on the GPU as by `run_on_device`. Up to 256 of
/// them share one allocation, which lasts as long as any of them.
[[nodiscard]] std::vector<DeviceGrid> run_many_on_device(Voxelizer& voxelizer,
                                                         std::span<const DeviceMeshView> meshes,
                                                         const Options& options = {},
                                                         Stream stream = nullptr);

[[nodiscard]] std::vector<DeviceGrid> run_many_on_device(Voxelizer& voxelizer,
                                                         std::span<const MeshView> meshes,
                                                         const Options& options = {});

/// Each does as `DeviceGrid`'s namesake, for one grid after another. The grids must be from one
/// voxelizer.
void copy_field_bytes(std::span<const DeviceGrid> grids, std::string_view name, std::byte* out,
                      Order order, Stream stream = nullptr);
void copy_listed_bytes(std::span<const DeviceGrid> grids, std::string_view name, std::byte* out,
                       Stream stream = nullptr);

/// Its rows are of four: the grid's number, then x, y and z.
void copy_coordinates(std::span<const DeviceGrid> grids, std::int32_t* out,
                      Stream stream = nullptr);

}  // namespace voxelize
