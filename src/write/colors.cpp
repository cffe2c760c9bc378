#include "write/colors.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/srgb.hpp"

namespace voxelize::writing {

LinearTable linear_table() {
    LinearTable table{};
    for (std::size_t byte = 0; byte < table.size(); ++byte)
        table[byte] = linear_from_srgb(static_cast<double>(byte) / 255);
    return table;
}

Color label_color(std::uint16_t label) {
    const double turns = label * (std::numbers::phi - 1) + 0.44;
    const double brightest = 245 - 20 * ((label + 2) % 3);
    Color color{};
    for (std::size_t i = 0; i < 3; ++i) {
        const double hue = turns - static_cast<double>(i) / 3;
        const double strength = std::clamp(2 - 6 * std::abs(hue - std::round(hue)), 0.0, 1.0);
        color[i] = static_cast<std::uint8_t>(brightest * (0.32 + 0.68 * strength));
    }
    return color;
}

}  // namespace voxelize::writing
