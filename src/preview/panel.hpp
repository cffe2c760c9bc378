// One square of a preview, and the axes that it is seen along.
#pragma once

#include <voxelize/write.hpp>

#include "write/pieces.hpp"

namespace voxelize::preview {

using namespace writing;

/// The side of the view and of the slice, in pixels.
inline constexpr std::int32_t panel_side = 768;
inline constexpr Color backdrop{88, 97, 113};

/// Pixels, top row first.
using Panel = std::vector<Color>;

/// A grid's axes as the viewer has them. The front is +z if y is up, and -y if z is up.
struct ViewAxes {
    std::size_t up;
    std::size_t depth;
    int front;  ///< The direction along `depth` that points at the viewer.

    explicit ViewAxes(UpAxis axis)
        : up(axis == UpAxis::y ? 1 : 2), depth(3 - up), front(axis == UpAxis::y ? 1 : -1) {}
};

/// The voxels from the front, right and above.
Panel shaded_view(const Grid& grid, const ViewAxes& axes, const Meter& meter);

}  // namespace voxelize::preview
