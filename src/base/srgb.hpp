// The sRGB curve.
#pragma once

#include <cmath>

namespace voxelize {

/// Both run from 0 to 1.
inline float linear_from_srgb(double srgb) {
    return static_cast<float>(srgb <= 0.04045 ? srgb / 12.92
                                              : std::pow((srgb + 0.055) / 1.055, 2.4));
}

}  // namespace voxelize
