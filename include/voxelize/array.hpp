// Opt-in: grids from dense arrays, in host or GPU memory.
#pragma once

#include <voxelize/device.hpp>

namespace VOXELIZE_EXPORT voxelize {

/// One number for each voxel of a placement, with z running fastest.
using ArrayElements =
    std::variant<const std::uint8_t*, const std::uint16_t*, const std::int32_t*, const float*>;

struct ArrayOptions {
    /// By default, an array of 0 and 1 is occupancy, and any other of integers is labels. A level
    /// set's largest magnitude is its background.
    std::optional<GridKind> kind{};
    bool labels = false;                ///< Takes it for labels, even if it holds only 0 and 1.
    std::optional<double> threshold{};  ///< As in `GridReadOptions`.
    int threads = 0;                    ///< On the host. 0 is all that the process may use.
    Progress progress{};
};

/// Throws `InputError` if the values do not suit the kind. The grid does not refer to the array.
[[nodiscard]] Grid grid_from_array(ArrayElements elements, const Placement& placement,
                                   const ArrayOptions& options = {});

/// The same for an array on the voxelizer's GPU, after the work already queued on `stream`.
[[nodiscard]] DeviceGrid grid_from_array(Voxelizer& voxelizer, ArrayElements elements,
                                         const Placement& placement,
                                         const ArrayOptions& options = {}, Stream stream = nullptr);

}  // namespace voxelize
