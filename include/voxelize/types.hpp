// Small value types that the rest of the API is written in.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <voxelize/version.hpp>

namespace VOXELIZE_EXPORT voxelize {

/// A position or a size in the mesh's own axes and units.
using Vec3 = std::array<double, 3>;

/// A voxel's index, or a count of voxels on each axis.
using Index3 = std::array<std::int32_t, 3>;

inline constexpr std::int32_t max_voxels_per_axis = 65'536;
inline constexpr std::uint64_t max_mesh_elements = 0x7FFF'FFFF;  ///< Triangles, or vertices.
inline constexpr std::uint32_t max_parts = 65'535;

/// An affine map, row by row. It takes the column (x, y, z, 1).
using Matrix4 = std::array<std::array<double, 4>, 4>;
inline constexpr Matrix4 identity_matrix{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

/// Where a grid's three axes point, as unit vectors.
using AxisDirections = std::array<Vec3, 3>;
inline constexpr AxisDirections world_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

enum class UpAxis : std::uint8_t { y, z };

/// Where x, y and z point in a patient: left, posterior and superior, or right and anterior.
enum class PatientSpace : std::uint8_t { lps, ras };

/// A region of the world.
struct Bounds {
    Vec3 min{};
    Vec3 max{};
    bool operator==(const Bounds&) const = default;
};

/// The voxels from `begin` up to, but not including, `end`.
struct Box {
    Index3 begin{};
    Index3 end{};
    bool operator==(const Box&) const = default;

    [[nodiscard]] constexpr std::uint64_t volume() const {
        std::uint64_t voxels = 1;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::int64_t side = std::int64_t{end[axis]} - begin[axis];
            voxels *= side > 0 ? static_cast<std::uint64_t>(side) : 0;
        }
        return voxels;
    }
};

/// Where a grid lies. The centre of voxel i is `(i + 0.5) * voxel_size` from `origin`, along
/// `directions`.
struct Placement {
    Vec3 origin{};
    Vec3 voxel_size{};
    Index3 dims{};
    AxisDirections directions = world_axes;  ///< They may be oblique or mirrored.
    std::optional<PatientSpace> space{};     ///< A mesh in the other space is brought to this one.
    std::optional<double> millimetres_per_unit{};  ///< So is a mesh in another unit.
    bool operator==(const Placement&) const = default;

    [[nodiscard]] bool is_turned() const { return directions != world_axes; }
};

/// Something the user should know about a call that succeeded.
struct Warning {
    std::string code;     ///< Stable, for programs, such as "open_mesh".
    std::string message;  ///< For people: what happened and what to try.
    bool operator==(const Warning&) const = default;
};

/// Called on the calling thread with the share of the work done, from 0 to 1.
/// Returning false stops the call, which then throws `Cancelled`.
using Progress = std::function<bool(double)>;

}  // namespace voxelize
