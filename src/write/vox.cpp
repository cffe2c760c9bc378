// MagicaVoxel: models of at most 256 voxels a side, placed by a scene graph, with Z up.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "grid/grid_data.hpp"
#include "write/colors.hpp"
#include "write/inner_colors.hpp"
#include "write/json.hpp"
#include "write/palette.hpp"
#include "write/sparse.hpp"
#include "write/write_task.hpp"

namespace voxelize::writing {
namespace {

constexpr std::int32_t model_side = 256;
constexpr std::int32_t editor_side = 2000;
constexpr std::int32_t none = -1;
constexpr std::int32_t empty_dictionary = 0;

/// Readers take sizes as signed 32-bit numbers. The rest is room for the scene graph.
constexpr std::uint64_t most_bytes = (std::uint64_t{1} << 31) - (1 << 20);
constexpr std::uint64_t bytes_for_a_model = 256;

struct Model {
    Box box{};  ///< In the grid's indices.
    std::vector<const Brick*> bricks{};
    std::vector<FullBox> full_boxes{};
};

/// The grid in cubes of 256, without the empty ones. Readers need one, so an empty grid has one.
std::vector<Model> models_of(const Grid& grid) {
    std::map<Index3, Model> by_corner;
    const auto model_at = [&](const Index3& at) -> Model& {
        return by_corner[{at[0] & -model_side, at[1] & -model_side, at[2] & -model_side}];
    };
    for (const Brick& brick : grid.bricks()) model_at(brick.origin).bricks.push_back(&brick);
    for (const FullBox& full : grid.full_boxes()) {
        for (FullBox part = full; part.box.begin[2] < full.box.end[2];) {
            auto& [begin, end] = part.box;
            end[2] = std::min(full.box.end[2], (begin[2] & -model_side) + model_side);
            model_at(begin).full_boxes.push_back(part);
            begin[2] = end[2];
        }
    }
    if (by_corner.empty()) model_at({});
    std::vector<Model> models;
    for (auto& [corner, model] : by_corner) {
        model.box = cube_at(corner, model_side);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            model.box.end[axis] = std::min(model.box.end[axis], grid.dims()[axis]);
        }
        models.push_back(std::move(model));
    }
    return models;
}

/// Where `box` lies within `frame` once Z is up. Y up takes a quarter turn about X.
Box upright(const Box& box, const Box& frame, UpAxis up) {
    const auto& [low, high] = frame;
    const auto& [begin, end] = box;
    if (up == UpAxis::z) {
        return {{begin[0] - low[0], begin[1] - low[1], begin[2] - low[2]},
                {end[0] - low[0], end[1] - low[1], end[2] - low[2]}};
    }
    return {{begin[0] - low[0], high[2] - end[2], begin[1] - low[1]},
            {end[0] - low[0], high[2] - begin[2], end[1] - low[1]}};
}

Bytes chunk(std::string_view id, const Bytes& content, std::uint64_t children_bytes = 0) {
    return Bytes(id) +
           packed(static_cast<std::uint32_t>(content.size()),
                  static_cast<std::uint32_t>(children_bytes)) +
           content;
}

/// Gives each voxel its colour index, from 1.
class Paint {
public:
    explicit Paint(const Grid& grid) : grid_(grid) {
        if (grid.channels().color) palette_.emplace(colors_in(grid), !grid.full_boxes().empty());
    }

    [[nodiscard]] std::uint8_t of_voxel(std::uint64_t index) const {
        if (palette_) return palette_->index_of(colors_in(grid_)[index]) + 1;
        return grid_.channels().label ? static_cast<std::uint8_t>(labels_in(grid_)[index]) : 1;
    }

    [[nodiscard]] std::uint8_t of_box(const FullBox& full) const {
        if (palette_) return palette_->index_of(white) + 1;
        return grid_.channels().label ? static_cast<std::uint8_t>(full.label) : 1;
    }

    [[nodiscard]] Bytes rgba() const {
        Bytes out;
        for (std::uint16_t entry = 0; entry < 256; ++entry) {
            Color color = grid_.channels().label ? label_color(entry + 1) : clay;
            if (palette_ && entry < palette_->colors().size()) color = palette_->colors()[entry];
            put(out, color, std::uint8_t{255});
        }
        return out;
    }

private:
    const Grid& grid_;
    std::optional<Palette> palette_;
};

Bytes model_chunks(const Model& model, const Paint& paint, UpAxis up) {
    std::vector<std::array<std::uint8_t, 4>> voxels;
    const auto add = [&](const Index3& voxel, std::uint8_t color) {
        const auto [x, y, z] = upright(cube_at(voxel, 1), model.box, up).begin;
        voxels.push_back({static_cast<std::uint8_t>(x), static_cast<std::uint8_t>(y),
                          static_cast<std::uint8_t>(z), color});
    };
    for (const Brick* brick : model.bricks) {
        std::uint64_t index = brick->first;
        for_each_bit(brick->set, [&](unsigned bit) {
            add(voxel_of(brick->origin, bit), paint.of_voxel(index++));
        });
    }
    for (const FullBox& full : model.full_boxes) {
        const std::uint8_t color = paint.of_box(full);
        for_each_voxel_of(full, [&](const Index3& voxel) { add(voxel, color); });
    }
    const auto count = static_cast<std::uint32_t>(voxels.size());
    Bytes out = chunk("SIZE", packed(upright(model.box, model.box, up).end)) + "XYZI";
    put(out, 4 + 4 * count, std::uint32_t{0}, count);
    out += as_text(std::span(voxels));
    return out;
}

Bytes transform_chunk(std::int32_t node, std::int32_t layer, const Bytes& frame) {
    constexpr std::int32_t frames = 1;
    return chunk("nTRN", packed(node, empty_dictionary, node + 1, none, layer, frames) + frame);
}

/// Node 0 holds the group, 1; model i is shape 2i + 3, under transform 2i + 2.
Bytes scene_chunks(const std::vector<Model>& models, const Box& whole, UpAxis up,
                   const std::string& mark) {
    constexpr std::int32_t one = 1;
    constexpr std::int32_t layer = 0;
    const auto count = static_cast<std::int32_t>(models.size());
    const Index3 scene = upright(whole, whole, up).end;
    Bytes group = packed(one, empty_dictionary, count);
    Bytes shapes;
    for (std::int32_t i = 0; i < count; ++i) {
        const auto [begin, end] = upright(models[i].box, whole, up);
        Index3 centre{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            centre[axis] = begin[axis] + (end[axis] - begin[axis]) / 2 - scene[axis] / 2;
        }
        Bytes frame = packed(one);
        put_sized(frame, "_t");
        put_sized(frame, fmt::format("{}", fmt::join(centre, " ")));
        put(group, 2 * i + 2);
        shapes += transform_chunk(2 * i + 2, layer, frame);
        shapes += chunk("nSHP", packed(2 * i + 3, empty_dictionary, one, i, empty_dictionary));
    }
    Bytes attributes = packed(one);
    put_sized(attributes, "mark");
    put_sized(attributes, mark);
    return transform_chunk(0, none, packed(empty_dictionary)) + chunk("nGRP", group) + shapes +
           chunk("LAYR", packed(layer) + attributes + packed(none));
}

void check_limits(WriteTask& task, std::size_t models) {
    const Grid& grid = task.grid;
    const std::uint64_t room = (most_bytes - std::min(most_bytes, models * bytes_for_a_model)) / 4;
    if (grid.voxel_count() > room) {
        throw LimitError(
            fmt::format("{}: {} voxels are set, but a vox file holds {}; lower `resolution`, or "
                        "use `format=vdb`",
                        task.output.native(), grid.voxel_count(), room));
    }
    if (grid.channels().label && grid.label_names().size() > Palette::capacity) {
        throw LimitError(fmt::format(
            "{}: there are {} parts, but vox holds 255; change `label_by`, or use `format=vdb`",
            task.output.native(), grid.label_names().size()));
    }
    if (grid.channels().label && std::ranges::max(grid.label_values()) > Palette::capacity) {
        throw LimitError(fmt::format("{}: vox holds labels up to 255; lower `label_values`",
                                     task.output.native()));
    }
    task.require_space(4 * grid.voxel_count());
    if (const std::int32_t side = std::ranges::max(grid.dims()); side > editor_side) {
        task.warnings.push_back(
            {"vox_too_large",
             fmt::format("the grid is {} voxels across, and MagicaVoxel's scene ends at 2,000; "
                         "lower `resolution` to see all of it there",
                         side)});
    }
}

}  // namespace

void write_vox(WriteTask& task) {
    check_limits(task, models_of(task.grid).size());
    const Grid grid = with_inner_colors(task.grid);
    const std::vector<Model> models = models_of(grid);
    const Paint paint(grid);
    const UpAxis up = task.up();
    const auto header = [](std::uint64_t children_bytes) {
        constexpr std::int32_t version = 150;
        return "VOX " + packed(version) + chunk("MAIN", {}, children_bytes);
    };
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(header(0));
        const std::uint64_t start = file.size();
        append_in_order(file, models.size(), task.meter, [&](std::size_t i, Bytes& out) {
            out = model_chunks(models[i], paint, up);
        });
        file.append(chunk("vxlz", description_text(task)));
        file.append(scene_chunks(models, grid.box(), up, task.mark()) +
                    chunk("RGBA", paint.rgba()));
        file.write_at(0, header(file.size() - start));
    });
}

}  // namespace voxelize::writing
