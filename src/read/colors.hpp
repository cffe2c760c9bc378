// Brings colours and UVs into the conventions of `Appearance`.
#pragma once

#include <span>
#include <voxelize/mesh.hpp>

#include "base/srgb.hpp"
#include "mesh/appearance.hpp"

namespace voxelize::reading {

using Color = std::array<float, 3>;

inline constexpr Color white{1, 1, 1};

/// Converts sRGB values that run to 1, or to 255 if any is plainly past 1.
/// Negative values stand for no colour, and become white.
void linear_from_unscaled_srgb(std::span<float> values);

/// The values of each triangle's corners, from `width` values for each vertex.
std::vector<float> at_corners(std::span<const float> vertex_values, std::size_t width,
                              std::span<const std::uint32_t> indices);

}  // namespace voxelize::reading
