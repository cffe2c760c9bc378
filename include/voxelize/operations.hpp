// Operations that take grids and give one. docs/operations.md says what each does to each kind.
//
// They work on a `Grid` or a `DeviceGrid`, and never change it. With no voxelizer, the CPU does the
// work for the one, and the grid's own GPU for the other.
#pragma once

#include <voxelize/device.hpp>

namespace VOXELIZE_EXPORT voxelize {

enum class Boolean : std::uint8_t { unite, subtract, intersect };

struct CombineOptions {
    Length clearance{};  ///< Grows what is subtracted.
    Progress progress{};
};

/// Applies what the options ask of a grid, in this order: `placement`, or `resolution`,
/// `voxel_size`, `bounds` and `pad`; `mode` and `band`; `close`, `open`, `smooth`, `offset`,
/// `hollow`, `invert`, `fill_voids` and `keep`. Throws `OptionError` for one that the grid's kind
/// cannot take.
[[nodiscard]] Grid process(const Grid& grid, const Options& options,
                           Voxelizer* voxelizer = nullptr);
[[nodiscard]] DeviceGrid process(const DeviceGrid& grid, const Options& options,
                                 Voxelizer* voxelizer = nullptr);

/// The second is brought to the first one's kind and lattice.
[[nodiscard]] Grid combine(const Grid& first, Boolean operation, const Grid& second,
                           const CombineOptions& options = {}, Voxelizer* voxelizer = nullptr);
[[nodiscard]] DeviceGrid combine(const DeviceGrid& first, Boolean operation,
                                 const DeviceGrid& second, const CombineOptions& options = {},
                                 Voxelizer* voxelizer = nullptr);

/// The face-connected pieces as labels, from 1 for the largest.
[[nodiscard]] Grid components(const Grid& grid, const Progress& progress = {},
                              Voxelizer* voxelizer = nullptr);
[[nodiscard]] DeviceGrid components(const DeviceGrid& grid, const Progress& progress = {},
                                    Voxelizer* voxelizer = nullptr);

template <class T>
concept AnyGrid = std::is_same_v<T, Grid> || std::is_same_v<T, DeviceGrid>;

template <AnyGrid T>
[[nodiscard]] T operator|(const T& a, const T& b) {
    return combine(a, Boolean::unite, b);
}

template <AnyGrid T>
[[nodiscard]] T operator-(const T& a, const T& b) {
    return combine(a, Boolean::subtract, b);
}

template <AnyGrid T>
[[nodiscard]] T operator&(const T& a, const T& b) {
    return combine(a, Boolean::intersect, b);
}

}  // namespace voxelize
