#include "read/colors.hpp"

#include <algorithm>

namespace voxelize::reading {

void linear_from_unscaled_srgb(std::span<float> values) {
    const bool bytes = std::ranges::any_of(values, [](float value) { return value >= 2; });
    for (float& value : values)
        value = value < 0 ? 1 : linear_from_srgb(value / (bytes ? 255 : 1.0));
}

std::vector<float> at_corners(std::span<const float> vertex_values, std::size_t width,
                              std::span<const std::uint32_t> indices) {
    if (vertex_values.empty()) return {};
    std::vector<float> values(width * indices.size());
    for (std::size_t corner = 0; corner < indices.size(); ++corner) {
        std::copy_n(&vertex_values[width * indices[corner]], width, &values[width * corner]);
    }
    return values;
}

}  // namespace voxelize::reading
