// Brings colours and UVs into the conventions of `Appearance`.
#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <voxelize/mesh.hpp>

namespace voxelize::reading {

using Color = std::array<float, 3>;

inline constexpr Color white{1, 1, 1};

/// Stands for a UV that the file does not give.
inline constexpr float no_uv = std::numeric_limits<float>::quiet_NaN();

/// Both run from 0 to 1.
inline float linear_from_srgb(double srgb) {
    return static_cast<float>(srgb <= 0.04045 ? srgb / 12.92
                                              : std::pow((srgb + 0.055) / 1.055, 2.4));
}

/// Converts sRGB values that run to 1, or to 255 if any is plainly past 1.
/// Negative values stand for no colour, and become white.
void linear_from_unscaled_srgb(std::span<float> values);

/// The values of each triangle's corners, from `width` values for each vertex.
std::vector<float> at_corners(std::span<const float> vertex_values, std::size_t width,
                              std::span<const std::uint32_t> indices);

}  // namespace voxelize::reading
