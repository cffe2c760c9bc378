// At most 255 colours that stand for a model's.
#pragma once

#include <voxelize/grid.hpp>

namespace voxelize::writing {

class Palette {
public:
    static constexpr std::size_t capacity = 255;

    /// Keeps the colours exactly if there are few enough. `with_white` adds that of full boxes.
    Palette(std::span<const Color> used, bool with_white);

    [[nodiscard]] const std::vector<Color>& colors() const { return colors_; }

    /// The index in `colors()` for a colour that was used.
    [[nodiscard]] std::uint8_t index_of(const Color& color) const;

private:
    bool keep_exactly(std::span<const Color> used);
    void quantize(std::span<const Color> used, bool with_white);

    std::vector<Color> colors_;
    std::vector<std::uint8_t> index_by_cell_;  ///< Empty while the colours are exact, and sorted.
};

}  // namespace voxelize::writing
