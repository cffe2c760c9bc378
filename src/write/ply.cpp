// PLY: a point at the centre of each set voxel, with its values as properties.
#include <fmt/format.h>

#include "core/grid_data.hpp"
#include "write/dense.hpp"
#include "write/json.hpp"
#include "write/sparse.hpp"

namespace voxelize::writing {
namespace {

/// A name as a JSON string. Some readers end the header wherever they find `end_header`.
std::string comment_text(const std::string& name) {
    std::string text = json_string(name, Alphabet::ascii);
    for (std::size_t at = 0; (at = text.find("_header", at)) != std::string::npos;) {
        text.replace(at, 1, "\\u005f");
    }
    return text;
}

std::string header_of(const Grid& grid) {
    const Channels channels = grid.channels();
    const Vec3& h = grid.voxel_size();
    std::string header = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment mode {}\ncomment voxel_size {} {} {}\n",
        to_string(grid.mode()), h[0], h[1], h[2]);
    for (std::size_t i = 0; channels.label && i < grid.label_names().size(); ++i) {
        header += fmt::format("comment label {} {}\n", i + 1, comment_text(grid.label_names()[i]));
    }
    header += fmt::format("element vertex {}\n", grid.voxel_count());
    const auto add = [&](std::string_view type, std::initializer_list<std::string_view> names) {
        for (const auto name : names) header += fmt::format("property {} {}\n", type, name);
    };
    add("double", {"x", "y", "z"});
    if (has_values(grid.mode())) add("float", {dense_arrays(grid.mode(), {}).front().name});
    if (channels.count) add("uint", {"count"});
    if (channels.normal) add("float", {"nx", "ny", "nz"});
    if (channels.color) add("uchar", {"red", "green", "blue"});
    if (channels.label) add("ushort", {"label"});
    return header + "end_header\n";
}

class Points {
public:
    explicit Points(const Grid& grid)
        : grid_(grid),
          placement_(grid.placement()),
          channels_(grid.channels()),
          has_values_(has_values(grid.mode())) {}

    void add(const Brick& brick) {
        std::uint64_t index = brick.first;
        for_each_bit(brick.set, [&](unsigned bit) {
            Voxel voxel;
            if (has_values_) voxel.value = grid_.values()[index];
            if (channels_.count) voxel.count = grid_.counts()[index];
            if (channels_.normal) voxel.normal = grid_.normals()[index];
            if (channels_.color) voxel.color = grid_.colors()[index];
            if (channels_.label) voxel.label = grid_.labels()[index];
            add(voxel_of(brick.origin, bit), voxel);
            ++index;
        });
    }

    void add(const FullBox& full) {
        const Voxel voxel{.value = 1, .color = white, .label = full.label};
        for_each_voxel_of(full, [&](const Index3& at) { add(at, voxel); });
    }

    void add(const Index3& at, const Voxel& voxel) {
        Vec3 centre = placement_.origin;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            centre[axis] += (at[axis] + 0.5) * placement_.voxel_size[axis];
        }
        put(out_, centre);
        if (has_values_) put(out_, voxel.value);
        if (channels_.count) put(out_, voxel.count);
        if (channels_.normal) put(out_, voxel.normal);
        if (channels_.color) put(out_, voxel.color);
        if (channels_.label) put(out_, voxel.label);
    }

    Bytes take() { return std::move(out_); }

private:
    const Grid& grid_;
    Placement placement_;
    Channels channels_;
    bool has_values_;
    Bytes out_;
};

template <class Item>
void append_points(OutputFile& file, const Grid& grid, std::span<const Item> items,
                   std::size_t step, const Meter& meter) {
    append_in_order(file, divide_up(items.size(), step), PieceSize::large, meter,
                    [&](std::size_t piece) {
                        Points points(grid);
                        const std::size_t end = std::min(items.size(), (piece + 1) * step);
                        for (std::size_t i = piece * step; i < end; ++i) points.add(items[i]);
                        return points.take();
                    });
}

}  // namespace

void write_ply(WriteTask& task) {
    const Grid& grid = task.grid;
    Points sample(grid);
    sample.add({}, {});
    task.require_space(grid.voxel_count() * sample.take().size());

    constexpr std::size_t bricks_in_a_piece = 256;
    const std::size_t boxes_in_a_piece = divide_up(8 * bricks_in_a_piece, grid.dims()[2]);
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(header_of(grid));
        append_points(file, grid, grid.bricks(), bricks_in_a_piece, task.meter.part(0, 2));
        if (grid.mode() == Mode::sdf) return;
        append_points(file, grid, grid.full_boxes(), boxes_in_a_piece, task.meter.part(1, 2));
    });
}

}  // namespace voxelize::writing
