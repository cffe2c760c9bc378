// PLY: a point at the centre of each set voxel, with its values as properties.
#include <fmt/format.h>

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

std::string header_of(const Grid& grid, const std::string& comment) {
    const Channels channels = grid.channels();
    const Vec3& h = grid.voxel_size();
    std::string header = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment {}\ncomment mode {}\ncomment voxel_size {} "
        "{} {}\n",
        comment, to_string(grid.mode()), h[0], h[1], h[2]);
    for (std::size_t i = 0; channels.label && i < grid.label_names().size(); ++i) {
        header += fmt::format("comment label {} {}\n", grid.label_values()[i],
                              comment_text(grid.label_names()[i]));
    }
    header += fmt::format("element vertex {}\n", grid.voxel_count());
    header += "property double x\nproperty double y\nproperty double z\n";
    for (const DenseArray& array : dense_arrays(grid.kind(), channels)) {
        if (!array.is_in(grid.kind(), channels)) continue;
        for (std::size_t i = 0; i < array.components; ++i) {
            header += fmt::format("property {} {}\n", array.scalar.ply,
                                  array.components > 1 ? array.component_names[i] : array.name);
        }
    }
    return header + "end_header\n";
}

class Points {
public:
    explicit Points(const Grid& grid)
        : to_world_(voxels_to_world(grid.placement())),
          fields_(fields_in(grid.kind(), grid.channels())) {
        for (const Field& field : fields_) stored_[field.id] = grid.field_bytes(field.name).data();
    }

    void add(const Brick& brick) {
        std::uint64_t index = brick.first;
        for_each_bit(brick.set, [&](unsigned bit) {
            add_centre(voxel_of(brick.origin, bit));
            for (const Field& field : fields_)
                append(out_, stored_[field.id] + index * field.bytes(), field);
            ++index;
        });
    }

    void add(const FullBox& full) {
        Bytes elements;
        for (const Field& field : fields_)
            append(elements, field.in_full_box(full.label).data(), field);
        for_each_voxel_of(full, [&](const Index3& at) {
            add_centre(at);
            out_ += elements;
        });
    }

    Bytes take() { return std::move(out_); }

private:
    static void append(Bytes& to, const std::byte* element, const Field& field) {
        to.append(reinterpret_cast<const char*>(element), field.bytes());
    }

    void add_centre(const Index3& at) {
        put(out_, to_world_.point({at[0] + 0.5, at[1] + 0.5, at[2] + 0.5}));
    }

    Transform to_world_;
    std::vector<Field> fields_;
    PerField<const std::byte*> stored_{};
    Bytes out_;
};

template <class Item>
void append_points(OutputFile& file, const Grid& grid, std::span<const Item> items,
                   std::size_t step, const Meter& meter) {
    append_in_order(file, divide_up(items.size(), step), meter, [&](std::size_t piece, Bytes& out) {
        Points points(grid);
        const std::size_t end = std::min(items.size(), (piece + 1) * step);
        for (std::size_t i = piece * step; i < end; ++i) points.add(items[i]);
        out = points.take();
    });
}

}  // namespace

void write_ply(WriteTask& task) {
    const Grid& grid = task.grid;
    task.require_space(grid.voxel_count() *
                       (sizeof(Vec3) + bytes_per_voxel(grid.kind(), grid.channels())));

    constexpr std::size_t bricks_in_a_piece = 256;
    const std::size_t boxes_in_a_piece = divide_up(8 * bricks_in_a_piece, grid.dims()[2]);
    task.files.add(task.output, [&](OutputFile& file) {
        file.append(header_of(grid, task.mesh_comment()));
        append_points(file, grid, grid.bricks(), bricks_in_a_piece, task.meter.part(0, 2));
        if (is_level_set(grid.kind())) return;
        append_points(file, grid, grid.full_boxes(), boxes_in_a_piece, task.meter.part(1, 2));
    });
}

}  // namespace voxelize::writing
