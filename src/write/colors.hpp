// Colour spaces, and the colours that stand for labels.
#pragma once

#include <algorithm>
#include <voxelize/grid.hpp>

namespace voxelize::writing {

/// Linear light for each sRGB byte.
using LinearTable = std::array<float, 256>;
LinearTable linear_table();

inline std::uint8_t nearest_byte(float value) {
    return static_cast<std::uint8_t>(static_cast<int>(std::clamp(2 * value + 1, 0.F, 511.F)) / 2);
}

/// Neighbouring labels get far-apart hues, and labels 1 to 255 all differ.
Color label_color(std::uint16_t label);

/// For voxels that have neither a colour nor a label.
inline constexpr Color clay{226, 204, 176};

}  // namespace voxelize::writing
