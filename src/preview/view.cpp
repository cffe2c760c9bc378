// The shaded view: which voxels are drawn, and how the depth buffer is lit.
#include <cmath>

#include "grid/grid_data.hpp"
#include "preview/canvas.hpp"
#include "write/colors.hpp"
#include "write/sparse.hpp"

namespace voxelize::preview {
namespace {

constexpr std::int32_t samples_per_side = 2;
constexpr std::int32_t canvas_side = samples_per_side * panel_side;

/// A level set shows its inside, and an unsigned field the voxels that the surface may cross.
BrickMask shown_mask(const Grid& grid, const Brick& brick) {
    if (is_level_set(grid.kind())) return brick.inside;
    if (!is_distance(grid.kind())) return brick.set;
    const double half_diagonal = 0.87 * grid.voxel_size()[0];
    const float* distance = values_in(grid).data() + brick.first;
    BrickMask near{};
    for_each_bit(brick.set, [&](unsigned bit) {
        if (*distance++ < half_diagonal) near[bit / 64] |= std::uint64_t{1} << bit % 64;
    });
    return near;
}

Camera camera_for(const Grid& grid, const ViewAxes& axes) {
    Camera camera(grid.voxel_size(), axes);
    std::optional<Bounds> seen;
    const auto include = [&](const Box& box) {
        if (box.volume() == 0) return;
        const Bounds range = camera.project(box);
        if (!seen) seen = range;
        for (std::size_t i = 0; i < 3; ++i) {
            seen->min[i] = std::min(seen->min[i], range.min[i]);
            seen->max[i] = std::max(seen->max[i], range.max[i]);
        }
    };
    for (const Brick& brick : grid.bricks())
        include(bounds_of(brick.origin, shown_mask(grid, brick)));
    for (const FullBox& full : grid.full_boxes()) include(full.box);
    camera.frame(seen.value_or(camera.project(grid.box())), canvas_side);
    return camera;
}

class Painter {
public:
    Painter(const Grid& grid, const Camera& camera, Canvas& canvas)
        : grid_(grid),
          camera_(camera),
          canvas_(canvas),
          colors_(colors_in(grid)),
          glows_(grid.field_bytes("emissive")),
          labels_(labels_in(grid)),
          bricks_are_specks_(camera.voxel_side() < 0.3),
          label_colors_(grid.channels().label ? std::ranges::max(grid.label_values()) + 1 : 1,
                        clay) {
        for (std::size_t label = 1; label < label_colors_.size(); ++label) {
            label_colors_[label] = label_color(static_cast<std::uint16_t>(label));
        }
    }

    void draw_layer(std::int32_t x) const {
        for (const Brick& brick : in_layer(grid_.bricks(), x)) draw(brick);
        for (const FullBox& full : in_layer(grid_.full_boxes(), x)) {
            for (const Index3& origin : outer_bricks_of(grid_, full)) {
                canvas_.draw(bounds_of(origin, mask_within(origin, grid_.dims())),
                             plain_color(full.label));
            }
        }
    }

private:
    [[nodiscard]] Color plain_color(std::uint16_t label) const {
        if (grid_.channels().color) return white;
        return label < label_colors_.size() ? label_colors_[label] : clay;
    }

    [[nodiscard]] Color color_of(const Brick& brick, unsigned bit) const {
        if (colors_.empty() && labels_.empty()) return clay;
        if (!has_bit(brick.set, bit)) return plain_color(0);
        const std::uint64_t index = brick.first + bits_below(brick.set, bit);
        if (colors_.empty()) return plain_color(labels_[index]);
        Color color = colors_[index];
        for (std::size_t c = 0; c < 3 && !glows_.empty(); ++c)
            color[c] += static_cast<std::uint8_t>(
                (255 - color[c]) * std::to_integer<int>(glows_[3 * index + c]) / 255);
        return color;
    }

    /// Leaves out the voxels that their three nearer neighbours in the brick hide.
    [[nodiscard]] BrickMask facing(BrickMask mask) const {
        BrickMask hidden = mask;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const BrickMask nearer =
                neighbours_of(mask, {}, axis, camera_.step(axis)[2] > 0 ? 1 : -1);
            for (std::size_t x = 0; x < 8; ++x) hidden[x] &= nearer[x];
        }
        for (std::size_t x = 0; x < 8; ++x) mask[x] &= ~hidden[x];
        return mask;
    }

    void draw(const Brick& brick) const {
        if (canvas_.hides(cube_at(brick.origin, 8))) return;
        const BrickMask mask = facing(shown_mask(grid_, brick));
        if (!bricks_are_specks_) {
            return for_each_bit(mask, [&](unsigned bit) {
                canvas_.draw(voxel_of(brick.origin, bit), color_of(brick, bit));
            });
        }
        // Its nearest voxel stands for the brick, since those further in may be a solid's white.
        std::pair nearest{-1e300, 512U};
        for_each_bit(mask, [&](unsigned bit) {
            const auto [x, y, z] = voxel_of({}, bit);
            const double depth =
                x * camera_.step(0)[2] + y * camera_.step(1)[2] + z * camera_.step(2)[2];
            if (depth > nearest.first) nearest = {depth, bit};
        });
        if (nearest.second == 512) return;
        canvas_.draw(bounds_of(brick.origin, mask), color_of(brick, nearest.second));
    }

    const Grid& grid_;
    const Camera& camera_;
    Canvas& canvas_;
    std::span<const Color> colors_;
    std::span<const std::byte> glows_;
    std::span<const std::uint16_t> labels_;
    bool bricks_are_specks_;
    std::vector<Color> label_colors_;
};

float dot(const ViewVector& a, const ViewVector& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// A key light from the upper left, a fill from the right, and the sky.
float light_on(const ViewVector& normal) {
    constexpr ViewVector key{-0.42F, -0.54F, 0.73F};
    constexpr ViewVector fill{0.75F, 0.1F, 0.65F};
    return 0.12F + 0.76F * std::max(0.F, dot(normal, key)) +
           0.2F * std::max(0.F, dot(normal, fill)) + 0.05F * (1 - normal[1]);
}

class Shader {
public:
    Shader(const Camera& camera, const Canvas& canvas) : canvas_(canvas) {
        const auto side = static_cast<float>(camera.voxel_side());
        smoothness_ = std::clamp((9 - side) / 7, 0.F, 0.92F);
        reach_ = std::clamp(static_cast<std::int32_t>(2.5F * side), 4, 16);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            face_lights_[axis] = light_on(camera.face_normal(axis));
        }
    }

    [[nodiscard]] Color pixel(std::int32_t column, std::int32_t row) const {
        std::array<float, 3> sum{};
        float openness = -1;
        for (std::int32_t i = 0; i < samples_per_side * samples_per_side; ++i) {
            const std::int32_t x = column * samples_per_side + i % samples_per_side;
            const std::int32_t y = row * samples_per_side + i / samples_per_side;
            const Sample sample = canvas_.at(x, y);
            float shade = 1;
            if (sample.hit) {
                if (openness < 0) openness = openness_at(x, y, sample.depth);
                // Colours are in sRGB, whose curve is near a square root.
                shade = std::sqrt(light_at(x, y, sample) * openness);
            }
            for (std::size_t c = 0; c < 3; ++c)
                sum[c] += shade * (sample.hit ? sample.color : backdrop)[c];
        }
        constexpr float share = 1.F / (samples_per_side * samples_per_side);
        return {nearest_byte(sum[0] * share), nearest_byte(sum[1] * share),
                nearest_byte(sum[2] * share)};
    }

private:
    /// Large voxels show their faces. Small ones would shimmer, and show the surface's slope.
    [[nodiscard]] float light_at(std::int32_t x, std::int32_t y, const Sample& sample) const {
        const float face_light = face_lights_[sample.face_axis];
        if (smoothness_ == 0) return face_light;
        const auto along_x = slope_at(x, y, sample.depth, 1, 0);
        const auto along_y = slope_at(x, y, sample.depth, 0, 1);
        if (!along_x || !along_y) return face_light;
        const ViewVector slope{-*along_x, -*along_y, 1};
        const float scale = 1 / std::sqrt(dot(slope, slope));
        const float smooth_light = light_on({slope[0] * scale, slope[1] * scale, scale});
        return face_light + smoothness_ * (smooth_light - face_light);
    }

    /// Over the nearby samples on the same surface, if there are any.
    [[nodiscard]] std::optional<float> slope_at(std::int32_t x, std::int32_t y, float depth, int dx,
                                                int dy) const {
        constexpr float steepest = 6;
        float rise = 0;
        float run = 0;
        for (const std::int32_t offset :
             {-reach_, 1 - reach_ * 3 / 4, reach_ * 3 / 4 - 1, reach_}) {
            const Sample other = canvas_.at(x + dx * offset, y + dy * offset);
            const auto distance = static_cast<float>(std::abs(offset));
            if (!other.hit || std::abs(other.depth - depth) > steepest * distance) continue;
            rise += offset > 0 ? other.depth - depth : depth - other.depth;
            run += distance;
        }
        return run > 0 ? std::optional(rise / run) : std::nullopt;
    }

    /// Less than 1 in creases, where opposite neighbours are nearer than a flat surface has them.
    [[nodiscard]] float openness_at(std::int32_t x, std::int32_t y, float depth) const {
        constexpr std::array<std::array<std::int32_t, 2>, 12> offsets{{{9, 2},
                                                                       {-3, 12},
                                                                       {12, 13},
                                                                       {-18, 11},
                                                                       {25, -4},
                                                                       {5, 30},
                                                                       {-22, 28},
                                                                       {35, 21},
                                                                       {-44, 14},
                                                                       {19, 50},
                                                                       {60, 8},
                                                                       {-30, 60}}};
        float shut = 0;
        for (const auto& [dx, dy] : offsets) {
            const Sample a = canvas_.at(x + dx, y + dy);
            const Sample b = canvas_.at(x - dx, y - dy);
            if (!a.hit || !b.hit) continue;
            const float distance = std::sqrt(static_cast<float>(dx * dx + dy * dy));
            const float rise = (a.depth + b.depth - 2 * depth) / (2 * distance);
            // What is far in front casts no shade.
            shut += std::max(0.F, std::min({rise, 1.F, 1.5F - rise / 4}));
        }
        return 1 - 0.8F * shut / offsets.size();
    }

    const Canvas& canvas_;
    float smoothness_ = 0;
    std::int32_t reach_ = 0;
    std::array<float, 3> face_lights_{};
};

}  // namespace

Panel shaded_view(const Grid& grid, const ViewAxes& axes, const Meter& meter) {
    const Camera camera = camera_for(grid, axes);
    Canvas canvas(camera, canvas_side);
    const Painter painter(grid, camera, canvas);
    const std::size_t layers = divide_up(grid.dims()[0], 8);
    // Nearest first, so that most of the far side is found hidden.
    for_each_piece(layers, PieceSize::small, meter.part(0, 2), [&](std::size_t i) {
        painter.draw_layer(static_cast<std::int32_t>(layers - 1 - i) * 8);
    });

    const Shader shader(camera, canvas);
    Panel panel(panel_side * panel_side);
    for_each_piece(panel_side, PieceSize::small, meter.part(1, 2), [&](std::size_t row) {
        for (std::int32_t column = 0; column < panel_side; ++column) {
            panel[row * panel_side + column] = shader.pixel(column, static_cast<std::int32_t>(row));
        }
    });
    return panel;
}

}  // namespace voxelize::preview
