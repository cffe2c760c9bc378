// A picture of a grid: a shaded view and, for the volume modes, a slice beside it.
#include <cmath>

#include "grid/grid_data.hpp"
#include "preview/panel.hpp"
#include "write/colors.hpp"
#include "write/png_image.hpp"
#include "write/sparse.hpp"

namespace voxelize::preview {
namespace {

constexpr Color empty_voxel{32, 36, 44};
constexpr Color inside_color{240, 140, 60};
constexpr Color outside_color{70, 140, 225};
constexpr Color surface_color{250, 250, 245};

Color mixed(const Color& from, const Color& to, float share) {
    Color color{};
    for (std::size_t i = 0; i < 3; ++i) {
        color[i] = nearest_byte(from[i] + (to[i] - from[i]) * share);
    }
    return color;
}

Color distance_color(const Grid& grid, const Voxel& voxel) {
    const float share = std::sqrt(std::abs(voxel.value) / std::max(grid.background(), 1e-37F));
    if (voxel.value >= 0)
        return voxel.set ? mixed(surface_color, outside_color, share) : empty_voxel;
    return mixed(surface_color, inside_color, share);
}

/// Labels come before colours here, since they go all through a solid and colours do not.
Color slice_color(const Grid& grid, const Voxel& voxel) {
    if (is_distance(grid.kind())) return distance_color(grid, voxel);
    const Channels channels = grid.channels();
    const Color color = channels.label   ? label_color(voxel.label)
                        : channels.color ? voxel.color
                                         : clay;
    return mixed(empty_voxel, color, voxel.value);
}

/// The upright plane through the middle of the voxels, seen from the front.
Panel middle_slice(const Grid& grid, const ViewAxes& axes, const Meter& meter) {
    Box bounds = set_bounds(grid);
    for (const FullBox& full : grid.full_boxes()) enclose(bounds, full.box);
    if (bounds.volume() == 0) bounds = grid.box();
    const auto middle = [&](std::size_t axis) {
        return (bounds.begin[axis] + bounds.end[axis]) / 2.0;
    };
    const Vec3& h = grid.voxel_size();
    const auto extent = [&](std::size_t axis) {
        return (bounds.end[axis] - bounds.begin[axis]) * h[axis];
    };
    const double pixel_size = std::max(extent(0), extent(axes.up)) / (0.88 * panel_side);
    const auto index_at = [&](std::size_t axis, std::int32_t pixel) {
        const double at = middle(axis) + (pixel + 0.5 - panel_side / 2.0) * pixel_size / h[axis];
        return at >= 0 && at < grid.dims()[axis] ? static_cast<std::int32_t>(at) : -1;
    };

    Panel panel(panel_side * panel_side, backdrop);
    for_each_piece(panel_side, PieceSize::small, meter, [&](std::size_t row) {
        Index3 voxel{-1, -1, -1};
        voxel[axes.depth] = static_cast<std::int32_t>(middle(axes.depth));
        voxel[axes.up] = index_at(axes.up, panel_side - 1 - static_cast<std::int32_t>(row));
        Color color = backdrop;
        for (std::int32_t column = 0; column < panel_side && voxel[axes.up] >= 0; ++column) {
            if (const std::int32_t x = index_at(0, column); x != voxel[0]) {
                voxel[0] = x;
                color = x < 0 ? backdrop : slice_color(grid, grid.at(voxel));
            }
            panel[row * panel_side + column] = color;
        }
    });
    return panel;
}

}  // namespace
}  // namespace voxelize::preview

std::vector<std::uint8_t> voxelize::render_preview(const Grid& grid, UpAxis up,
                                                   const Progress& progress) {
    using namespace preview;
    const Meter meter(progress);
    const ViewAxes axes(up);
    std::vector<Panel> panels{shaded_view(grid, axes, meter.part(0, 2))};
    if (is_distance(grid.kind()) || GridAccess::data_of(grid).has_volume())
        panels.push_back(middle_slice(grid, axes, meter.part(1, 2)));
    PngEncoder png(panel_side * static_cast<std::int32_t>(panels.size()), panel_side, Pixel::rgb8);
    for (std::size_t row = 0; row < panel_side; ++row) {
        Bytes pixels;
        for (const Panel& panel : panels) {
            pixels += as_text(std::span(panel).subspan(row * panel_side, panel_side));
        }
        png.add_row(pixels);
    }
    const Bytes file = png.finish();
    return {file.begin(), file.end()};
}
